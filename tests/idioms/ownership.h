// References that change hands, nodes off the stage, and objects that are not on the heap.
#pragma once

#include <vector>

#include "idiom.h"

// One class makes the reference, a second carries it and a third releases it.
class HandOver : public Idiom {
    struct Forge {
        static Ref* newSword() { return new Item<HandOver>(); }
    };
    struct Chest {
        Ref* take() {
            Ref* taken = content;
            content = nullptr;
            return taken;
        }
        Ref* content = nullptr;
    };
    struct Hero : Node {
        CREATE_FUNC(Hero)
        ~Hero() override { CC_SAFE_RELEASE(sword); }
        Ref* sword = nullptr;
    };

    void beginLevel(Scene*, int) override { chest_.content = Forge::newSword(); }

    void step(Scene* level, int frame) override {
        if (frame != 45) return;
        Hero* hero = Hero::create();
        hero->sword = chest_.take();
        level->addChild(hero);
    }

    Chest chest_;
};

// The level retains its summary, and the menu releases it.
class HandOverToNextScene : public Idiom {
    void endLevel() override {
        summary_ = Sprite::create("summary.png");
        summary_->retain();
    }

    void enterMenu(Scene* menu, int) override {
        if (summary_) menu->addChild(summary_);
        CC_SAFE_RELEASE_NULL(summary_);
    }

    Sprite* summary_ = nullptr;
};

// One node moves from scene to scene for the whole run.
class TravellingNode : public Idiom {
    void enterMenu(Scene* menu, int) override { moveTo(menu); }
    void beginLevel(Scene* level, int) override { moveTo(level); }

    void moveTo(Scene* scene) {
        wallet_->removeFromParent();
        scene->addChild(wallet_);
    }

    RefPtr<Sprite> wallet_ = Sprite::create("wallet.png");
};

// A dialog with children, which is shown for a few frames of each level.
class OffStageNode : public Idiom {
public:
    OffStageNode() : dialog_(Node::create()) {
        dialog_->retain();
        for (int i = 0; i < 3; ++i) dialog_->addChild(Sprite::create("button.png"));
    }

    ~OffStageNode() override { dialog_->release(); }

private:
    void step(Scene* level, int frame) override {
        if (frame == 10) level->addChild(dialog_);
        if (frame == 15) dialog_->removeFromParent();
    }

    Node* dialog_;
};

// Built for each level in case it is lost, and never shown.
class PreloadedScene : public Idiom {
    struct GameOver : Scene {
        CREATE_FUNC(GameOver)
    };

    void beginLevel(Scene*, int) override {
        gameOver_ = GameOver::create();
        gameOver_->addChild(Sprite::create("skull.png"));
    }

    RefPtr<GameOver> gameOver_;
};

class Reparenting : public Idiom {
    void beginLevel(Scene* level, int) override {
        for (Node*& layer : layers_) level->addChild(layer = Node::create());
        layers_[0]->addChild(card_ = Sprite::create("card.png"));
    }

    void step(Scene*, int frame) override {
        if (frame % 10) return;
        card_->retain();
        card_->removeFromParentAndCleanup(false);
        layers_[frame / 10 % 2]->addChild(card_);
        card_->release();
    }

    Node* layers_[2] = {};
    Sprite* card_ = nullptr;
};

// One action is kept and run again and again.
class RetainedAction : public Idiom {
    void step(Scene* level, int frame) override {
        if (frame % 20 == 0) level->runAction(shake_);
    }

    RefPtr<Action> shake_ = MoveBy::create(4, 8);
};

// The pushed scene holds the level that it covers.
class PauseHoldsLevel : public Idiom {
    struct Backdrop : Node {
        CREATE_FUNC(Backdrop)
        RefPtr<Scene> level;
    };

    void beginLevel(Scene* level, int) override { level_ = level; }

    void enterPause(Scene* pause) override {
        Backdrop* backdrop = Backdrop::create();
        backdrop->level = level_;
        pause->addChild(backdrop);
    }

    Scene* level_ = nullptr;
};

// They stay after their objects have died, and are never read.
class StalePointers : public Idiom {
    void step(Scene*, int frame) override { lastSeen_[frame % 16] = Item<StalePointers>::create(); }
    void enterMenu(Scene* menu, int) override { lastMenu_ = menu; }

    Ref* lastSeen_[16] = {};
    Scene* lastMenu_ = nullptr;
};

// Its count is still one when it goes out of scope.
class ObjectOnStack : public Idiom {
    void step(Scene*, int frame) override {
        Item<ObjectOnStack> hit;
        const RefPtr<Item<ObjectOnStack>> passed = &hit;
        passed->value = frame;
    }
};

class ObjectsAsMembers : public Node {
public:
    CREATE_FUNC(ObjectsAsMembers)

private:
    struct Inventory : Ref {
        RefPtr<Ref> potion = Item<Inventory>::create();
    };
    Inventory inventory_;
    Item<ObjectsAsMembers> slots_[3];
};

// Copies of a plain struct each hold a reference.
class UncountedValue : public Idiom {
    class Style {
    public:
        explicit Style(Ref* font) : font_(font) { font_->retain(); }
        Style(const Style& other) : Style(other.font_) {}
        Style& operator=(const Style&) = delete;
        ~Style() { font_->release(); }

    private:
        Ref* font_;
    };

    void beginLevel(Scene*, int) override {
        const Style style(Item<UncountedValue>::create());
        styles_.clear();
        for (int i = 0; i < 5; ++i) styles_.push_back(style);
    }

    std::vector<Style> styles_;
};

// The old value goes to the pool, so a caller may use it until the frame ends.
class AutoreleasingSetter : public Idiom {
public:
    ~AutoreleasingSetter() override { state_->release(); }

private:
    void step(Scene*, int frame) override {
        if (frame % 10) return;
        state_->autorelease();
        state_ = new Item<AutoreleasingSetter>();
    }

    Ref* state_ = new Item<AutoreleasingSetter>();
};

// One object of many outlives the pool.
class NestedPool : public Idiom {
    void beginLevel(Scene*, int) override {
        AutoreleasePool pool;
        for (int i = 0; i < 20; ++i) bestRoute_ = Item<NestedPool>::create();
    }

    RefPtr<Ref> bestRoute_;
};
