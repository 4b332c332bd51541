// What is drawn over a level.
#pragma once

#include <functional>

#include "assets.h"
#include "effects.h"

class Label : public Node {
public:
    static Label* create(Font* font) {
        Label* label = new Label(font);
        label->autorelease();
        return label;
    }

    ~Label() override { font_->release(); }

private:
    explicit Label(Font* font) : font_(font) { font_->retain(); }

    Font* font_;
};

// Goes away when it is tapped.
class Hint : public Sprite {
public:
    CREATE_FUNC(Hint)
    bool init() override { return initWithFile("hint.png"); }

    void tap() {
        RefPtr<Hint> keepAlive;
        if (!bug("remove-self-in-callback")) keepAlive = this;
        removeFromParent();  // guilty: remove-self-in-callback
        if (onClosed) onClosed(this);
    }

    std::function<void(Node*)> onClosed;
};

class Hud : public Node {
public:
    CREATE_FUNC(Hud)

    ~Hud() override {
        if (bug("destructor-releases-child")) score_->release();  // guilty: destructor-releases-child
        CC_SAFE_RELEASE(banner_);
        CC_SAFE_RELEASE(warning_);
        if (!bug("listener-never-removed")) director()->getEventDispatcher()->removeEventListener(listener_);
    }

    bool init() override {
        score_ = Label::create(Fonts::getInstance()->get("body"));
        addChild(score_);

        Sprite* heart = Sprite::create("heart.png");
        addChild(heart);
        if (bug("release-created")) heart->release();  // guilty: release-created

        Sprite* frame = new Sprite();  // guilty: new-never-released
        frame->initWithFile("frame.png");
        addChild(frame);
        if (!bug("new-never-released")) frame->release();

        hint_ = Hint::create();
        hint_->onClosed = [this](Node* hint) { score_->setPosition(hint->getPosition()); };
        addChild(hint_);

        banner_ = Sprite::create("banner.png");
        banner_->retain();

        warning_ = director()->getTextureCache()->addImage("warning.png");  // guilty: cache-purged
        if (!bug("cache-purged")) warning_->retain();

        const auto click = [] { Audio::getInstance()->load("click")->play(); };
        EventDispatcher* events = director()->getEventDispatcher();
        listener_ = events->addCustomEventListener("coin", click);  // guilty: listener-never-removed
        return true;
    }

    void closeHint() { hint_->tap(); }

    void showBanner() {
        banner_->setTexture(warning_);
        addChild(banner_);
    }

    void dropBanner() {
        banner_->removeFromParent();
        if (bug("released-but-not-nulled")) {
            CC_SAFE_RELEASE(banner_);  // guilty: released-but-not-nulled
        } else {
            CC_SAFE_RELEASE_NULL(banner_);
        }
    }

    void toastSoon() {
        Label* toast = Label::create(Fonts::getInstance()->get("title"));  // guilty: lambda-not-retained
        if (!bug("lambda-not-retained")) toast->retain();
        director()->getScheduler()->scheduleOnce(3, [this, toast] {
            addChild(toast);
            fadeAway(toast);
            if (!bug("lambda-not-retained")) toast->release();
        });
    }

private:
    Label* score_ = nullptr;
    Hint* hint_ = nullptr;
    Sprite* banner_ = nullptr;
    Texture2D* warning_ = nullptr;
    EventListener* listener_ = nullptr;
};
