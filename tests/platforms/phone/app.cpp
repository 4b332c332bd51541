// The game as an app. APP in the environment says how this run differs:
//   killed    it gets SIGKILL in the middle of play
//   reporter  likewise, and a crash reporter has started after the recorder
//   crashed   it follows a null pointer
#include <signal.h>

#include <cstdlib>

#include "poolproof.h"

#define main playGame
#include "main.cpp"
#undef main

extern "C" int __sigaction(int, const struct sigaction*, struct sigaction*);

static bool is(const char* run) { return std::getenv("APP") && std::strcmp(std::getenv("APP"), run) == 0; }

// The first word is the writable folder.
extern "C" int launch(int argc, char** argv) {
    // As in an engine, objects and the pool are there before the AppDelegate runs.
    Sprite* splash = Sprite::create("logo.png");
    POOLPROOF_START(argv[0]);
    splash->retain();
    director()->mainLoop();
    splash->release();
    // glibc's `signal` would let the recorder stay first, and Android's does not.
    const struct sigaction reporter = {};
    if (is("reporter")) __sigaction(SIGSEGV, &reporter, nullptr);
    return playGame(argc, argv);
}

extern "C" void __real__ZN7cocos2d8Director8mainLoopEv(Director*);

extern "C" void __wrap__ZN7cocos2d8Director8mainLoopEv(Director* director) {
    const int kInLastLevel = 320;
    static int frame;
    if (++frame == kInLastLevel) {
        if (is("crashed")) *static_cast<volatile int*>(nullptr) = 0;
        if (is("killed") || is("reporter")) raise(SIGKILL);
    }
    __real__ZN7cocos2d8Director8mainLoopEv(director);
}
