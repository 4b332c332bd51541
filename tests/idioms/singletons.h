// Singletons and other references in static storage.
#pragma once

#include "idiom.h"

// Never destroyed, and neither is what it holds.
class StaticPointerSingleton : public Idiom {
    struct Settings : Ref {
        RefPtr<Ref> language = Item<Settings>::create();
        int lastLevel = 0;
    };

    static Settings* getInstance() {
        static Settings* instance = nullptr;
        if (!instance) instance = new Settings();
        return instance;
    }

    void beginLevel(Scene*, int number) override { getInstance()->lastLevel = number; }
};

// Destroyed after main returns, when the engine has already gone.
class FunctionLocalSingleton : public Idiom {
    struct Jukebox : Ref {
        RefPtr<Ref> track;
    };

    static Jukebox& getInstance() {
        static Jukebox instance;
        return instance;
    }

    void enterMenu(Scene*, int) override { getInstance().track = Item<Jukebox>::create(); }
    void beginLevel(Scene*, int) override { getInstance().track = Item<Jukebox>::create(); }
};

// First needed in the sixth level, and never destroyed.
class LateSingleton : public Idiom {
    struct Achievements : Ref {
        CREATE_FUNC(Achievements)
        bool init() {
            for (int i = 0; i < 4; ++i) badges.pushBack(Item<Achievements>::create());
            return true;
        }
        Vector<Ref*> badges;
        int unlocked = 0;
    };

    static Achievements* getInstance() {
        static Achievements* instance = nullptr;
        if (!instance) {
            instance = Achievements::create();
            instance->retain();
        }
        return instance;
    }

    void beginLevel(Scene*, int number) override {
        if (number >= 6) ++getInstance()->unlocked;
    }
};

// Destroyed after each level, and made again on the next use.
class ResetSingleton : public Idiom {
    using Match = Item<ResetSingleton>;

    static Match*& instance() {
        static Match* match = nullptr;
        return match;
    }

    static Match* getInstance() {
        if (!instance()) instance() = new Match();
        return instance();
    }

    void step(Scene*, int) override { ++getInstance()->value; }
    void endLevel() override { CC_SAFE_RELEASE_NULL(instance()); }
};

static Ref* currentTheme = nullptr;

static void setTheme(Ref* theme) {
    CC_SAFE_RETAIN(theme);
    CC_SAFE_RELEASE(currentTheme);
    currentTheme = theme;
}

class StaticSetter : public Idiom {
public:
    ~StaticSetter() override { setTheme(nullptr); }

private:
    void beginLevel(Scene*, int) override { setTheme(Item<StaticSetter>::create()); }
    void enterPause(Scene*) override { setTheme(currentTheme); }
};

// Each level holds a reference of its own to an object that lasts until the process ends.
class SharedDefault : public Idiom {
    static Ref* material() {
        static Ref* shared = new Item<SharedDefault>();
        return shared;
    }

    void beginLevel(Scene*, int) override { material()->retain(); }
    void endLevel() override { material()->release(); }
};
