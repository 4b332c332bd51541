// A small shooter without a window, which plays itself: `game [BUG]`. See README.md.
#include <cstdio>

#include "level.h"

class Menu : public Scene {
public:
    CREATE_FUNC(Menu)

    bool init() override {
        addChild(Sprite::create("logo.png"));
        for (int i = 0; i < 2; ++i) addChild(Label::create(Fonts::getInstance()->get("title")));
        return true;
    }
};

class Pause : public Scene {
public:
    CREATE_FUNC(Pause)

    bool init() override {
        addChild(Label::create(Fonts::getInstance()->get("body")));
        return true;
    }

    void resume() { director()->popScene(); }

    void quitToMenu() {
        if (!bug("scenes-pile-up")) director()->popToRootScene();
        director()->replaceScene(Menu::create());  // guilty: scenes-pile-up
    }
};

static void play(int frames) {
    for (int i = 0; i < frames; ++i) director()->mainLoop();
}

static Pause* pauseLevel() {
    Pause* pause = Pause::create();
    director()->pushScene(pause);
    play(3);
    return pause;
}

static void playLevel(int number, Profile* profile) {
    director()->replaceScene(Level::create(number, profile));
    play(15);
    pauseLevel()->resume();
    play(15);
    pauseLevel()->quitToMenu();
    play(5);
    Audio::getInstance()->unload("click");
}

static void showCredits() {
    Font* font = Fonts::getInstance()->get("title");
    director()->getRunningScene()->addChild(Label::create(font));
    if (bug("release-unnoticed")) font->release();  // guilty: release-unnoticed
    play(5);
}

int main(int argc, char** argv) {
    if (argc > 1) plantedBug = argv[1];

    ScriptEngine* scripts = new ScriptEngine();
    director()->runWithScene(Menu::create());
    play(5);
    {
        Profile profile;
        for (int number = 1; number <= 8; ++number) playLevel(number, &profile);
        showCredits();
        std::printf("score: %d\n", profile.total());
    }

    ScriptedView::create(scripts);
    if (bug("shutdown-order")) delete scripts;  // guilty: shutdown-order
    director()->end();
    if (!bug("shutdown-order")) delete scripts;
    Audio::destroyInstance();

    // A misspelt name must not pass for a healthy game.
    if (*plantedBug && !wasBugReached) {
        std::fprintf(stderr, "game: no bug is named '%s'\n", plantedBug);
        return 2;
    }
    return 0;
}
