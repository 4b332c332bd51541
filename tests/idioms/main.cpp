// Correct memory idioms, all at once, in a game that plays itself: `idioms [KILL_FRAME]`. See README.md.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include "bounded.h"
#include "callbacks.h"
#include "containers.h"
#include "hidden.h"
#include "lifetimes.h"
#include "ownership.h"
#include "singletons.h"
#include "threads.h"

static std::vector<std::unique_ptr<Idiom>> idioms;
static long framesPlayed = 0;
static long killFrame = 0;

template <class... Kinds>
static void add() {
    for (Idiom* idiom : {static_cast<Idiom*>(new Kinds())...}) idioms.emplace_back(idiom);
}

template <template <class> class... Holders>
static void addHolders() {
    add<ForTheRun<Holders>..., PerLevel<Holders>...>();
}

static void addIdioms() {
    addHolders<TaggedPointer, PlainBasePointer, Deque, PackedStruct, ThreadLocal, MappedArena, IntegerHandle,
               XoredPointer>();
    addHolders<ThreadClosure, ThreadStack, WorkerThreadLocal>();
    add<StaticPointerSingleton, FunctionLocalSingleton, LateSingleton, ResetSingleton, StaticSetter,
        SharedDefault>();
    add<FillingCache, WorldTextures, BoundedHistory, RingBuffer, LruCache, ObjectPool, InEachLevel<Scenery>,
        BurstQueue, BatchedEvents>();
    add<StdMap, StdList, StdUnorderedMap, StdVector, SharedPtrWithDeleter, UniquePtrWithDeleter, MallocArray,
        LinkedChain>();
    add<RetainUntilCallback, SceneRetainedForSave, SelfRefPtr, InEachLevel<CycleBrokenInOnExit>,
        InEachLevel<CycleBrokenInCleanup>, CycleBrokenByOwner, TimerCapturesRefPtr, ActionCapturesRefPtr,
        InEachLevel<ListenerRemovedInOnExit>, VoidUserData>();
    add<HandOver, HandOverToNextScene, TravellingNode, OffStageNode, PreloadedScene, Reparenting,
        RetainedAction, PauseHoldsLevel, StalePointers, ObjectOnStack, InEachLevel<ObjectsAsMembers>,
        UncountedValue, AutoreleasingSetter, NestedPool>();
}

class Menu : public Scene {
public:
    CREATE_FUNC(Menu)

    void onEnter() override {
        Scene::onEnter();
        for (const auto& idiom : idioms) idiom->enterMenu(this, levelsPlayed);
    }

    int levelsPlayed = 0;
};

class Pause : public Scene {
public:
    CREATE_FUNC(Pause)

    void onEnter() override {
        Scene::onEnter();
        for (const auto& idiom : idioms) idiom->enterPause(this);
    }
};

class Level : public Scene {
public:
    static Level* create(int number) {
        Level* level = new Level();
        level->autorelease();
        for (const auto& idiom : idioms) idiom->beginLevel(level, number);
        level->scheduleUpdate();
        return level;
    }

    void update() override {
        if (!isRunning()) return;
        ++frame_;
        for (const auto& idiom : idioms) idiom->step(this, frame_);
    }

    void cleanup() override {
        for (const auto& idiom : idioms) idiom->endLevel();
        Scene::cleanup();
    }

private:
    int frame_ = 0;
};

static void play(int frames) {
    for (int i = 0; i < frames; ++i) {
        director()->mainLoop();
        if (++framesPlayed == killFrame) std::raise(SIGKILL);
    }
}

// It lasts long enough for every callback of the level before.
static void showMenu(int levelsPlayed) {
    Menu* menu = Menu::create();
    menu->levelsPlayed = levelsPlayed;
    if (levelsPlayed == 0) {
        director()->runWithScene(menu);
    } else {
        director()->replaceScene(menu);
    }
    play(10);
}

// A scene is still updated in the frame that replaces it, so the menu's first is the level's last.
static void playLevel(int number) {
    director()->replaceScene(Level::create(number));
    play(kLevelFrames / 2);
    director()->pushScene(Pause::create());
    play(5);
    director()->popScene();
    play(kLevelFrames / 2);
}

static bool readKillFrame(const char* text) {
    char* end = nullptr;
    killFrame = std::strtol(text, &end, 10);
    return *end == '\0' && killFrame > 0;
}

int main(int argc, char** argv) {
    if (argc > 2 || (argc == 2 && !readKillFrame(argv[1]))) {
        std::fputs("usage: idioms [KILL_FRAME], where the first frame is 1\n", stderr);
        return 2;
    }

    addIdioms();
    showMenu(0);
    for (int number = 1; number <= kLevels; ++number) {
        playLevel(number);
        showMenu(number);
    }

    const std::size_t count = idioms.size();
    idioms.clear();
    director()->end();
    std::printf("idioms: %zu\nframes: %ld\n", count, framesPlayed);
    return 0;
}
