// References that wait for a callback, and cycles that are broken in time.
#pragma once

#include <functional>

#include "idiom.h"

inline void after(int frames, const std::function<void()>& callback) {
    director()->getScheduler()->scheduleOnce(frames, callback);
}

// The level's last request is answered in the menu.
class RetainUntilCallback : public Idiom {
    struct Request : Ref {
        CREATE_FUNC(Request)
        bool init() { return true; }
        void send() {
            retain();
            after(7, [this] { release(); });
        }
    };

    void step(Scene*, int frame) override {
        if (frame % 15 == 0) Request::create()->send();
    }
};

// The whole level outlives its exit, until its save is written.
class SceneRetainedForSave : public Idiom {
    void step(Scene* level, int frame) override {
        if (frame != kLevelFrames) return;
        level->retain();
        after(5, [level] { level->release(); });
    }
};

// It holds itself through its own member until the callback clears that.
class SelfRefPtr : public Idiom {
    struct Download : Ref {
        RefPtr<Download> self;
    };

    void endLevel() override {
        Download* download = new Download();
        download->self = download;
        download->release();
        after(4, [download] { download->self.reset(); });
    }
};

class CycleBrokenInOnExit : public Node {
public:
    CREATE_FUNC(CycleBrokenInOnExit)

    void onEnter() override {
        Node::onEnter();
        controller_ = new Controller();
        controller_->view = this;
        retain();
    }

    void onExit() override {
        controller_->view->release();
        CC_SAFE_RELEASE_NULL(controller_);
        Node::onExit();
    }

private:
    struct Controller : Ref {
        Node* view = nullptr;
    };
    Controller* controller_ = nullptr;
};

// Its own handler holds it, also while the pause covers it.
class CycleBrokenInCleanup : public Node {
public:
    CREATE_FUNC(CycleBrokenInCleanup)

    bool init() override {
        const RefPtr<Node> self = this;
        onTap_ = [self] { self->setPosition(1); };
        return true;
    }

    void cleanup() override {
        onTap_ = nullptr;
        Node::cleanup();
    }

private:
    std::function<void()> onTap_;
};

// Nothing outside holds the pair. A raw pointer is enough to part them.
class CycleBrokenByOwner : public Idiom {
    struct Dancer : Ref {
        CREATE_FUNC(Dancer)
        bool init() { return true; }
        RefPtr<Dancer> partner;
    };

    void beginLevel(Scene*, int) override {
        lead_ = Dancer::create();
        lead_->partner = Dancer::create();
        lead_->partner->partner = lead_;
    }

    void endLevel() override { lead_->partner.reset(); }

    Dancer* lead_ = nullptr;
};

class TimerCapturesRefPtr : public Idiom {
    void step(Scene*, int frame) override {
        if (frame % 12) return;
        const RefPtr<Item<TimerCapturesRefPtr>> reward = Item<TimerCapturesRefPtr>::create();
        after(6, [reward] { ++reward->value; });
    }
};

// The last of these actions is cut short by the level's end.
class ActionCapturesRefPtr : public Idiom {
    void step(Scene* level, int frame) override {
        if (frame % 10) return;
        const RefPtr<Sprite> coin = Sprite::create("coin.png");
        level->addChild(coin);
        Action* vanish = CallFunc::create([coin] { coin->removeFromParent(); });
        coin->runAction(Sequence::create(MoveBy::create(5, 50), vanish));
    }
};

// The dispatcher holds the listener, which holds the node.
class ListenerRemovedInOnExit : public Node {
public:
    CREATE_FUNC(ListenerRemovedInOnExit)

    void onEnter() override {
        Node::onEnter();
        const RefPtr<Node> self = this;
        listener_ = dispatcher()->addCustomEventListener("score", [self] { self->setPosition(1); });
        dispatcher()->dispatchCustomEvent("score");
    }

    void onExit() override {
        dispatcher()->removeEventListener(listener_);
        Node::onExit();
    }

private:
    static EventDispatcher* dispatcher() { return director()->getEventDispatcher(); }
    EventListener* listener_ = nullptr;
};

// A C interface keeps the reference as its user data, and gives it back.
class VoidUserData : public Idiom {
    static void onSoundFinished(void* userData) { static_cast<Ref*>(userData)->release(); }

    static void playSound(void (*finished)(void*), void* userData) {
        after(3, [finished, userData] { finished(userData); });
    }

    void enterPause(Scene*) override {
        Ref* sound = new Item<VoidUserData>();
        playSound(&onSoundFinished, sound);
    }
};
