// Small games, each a function that the first argument names.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <new>
#include <thread>

#include "cocos2d.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#endif

using namespace cocos2d;

static char** arguments;

struct Big {
    long words[8];
};

struct Ship : Ref {
    int fuel = 7;
    virtual void fly() {}
    virtual Big measure() { return Big(); }
};

struct Listener {
    virtual ~Listener() {}
    virtual void hear() {}
    long ears = 2;
};

struct Watcher {
    virtual void watch() {}
};

// The counted class is neither the first base nor the last.
struct Radar : Listener, Ref, Watcher {};

struct Shared : Listener, virtual Ref {};

struct Hangar {
    long doors = 2;
    Ship ship;
};

template <typename T>
T* dead() {
    T* object = new T;
    object->release();
    return object;
}

void touch(Ref* object, int times) {
    for (int i = 0; i < times; ++i) {
        object->retain();
        object->release();
    }
}

void touchNew() { touch(new Ship, 1); }

// ---- Healthy games

void pools() {
    {
        AutoreleasePool pool;
        (new Ship)->autorelease();
    }
    new Radar;
    PoolManager::getInstance()->getCurrentPool()->addObject(new Ship);
    PoolManager::getInstance()->getCurrentPool()->clear();
}

void bare() { (new Ref)->release(); }

void many() {
    touch(new Ship, 20000);
    puts("went on");
}

void churn() {
    for (int i = 0; i < 2000; ++i) dead<Radar>();
}

struct Level : Ref {
    char tiles[64 * 1024];
};

void largeObjects() {
    for (int i = 0; i < 50; ++i) {
        dead<Level>();
        (new (std::nothrow) Level)->release();
    }
}

void threads() {
    std::thread workers[4];
    for (std::thread& worker : workers) worker = std::thread(churn);
    for (std::thread& worker : workers) worker.join();
}

// A copy runs no constructor that the recorder sees, and here takes the place of a dead object.
void copies() {
    Ship model;
    alignas(Ship) char place[sizeof(Ship)];
    for (int i = 0; i < 1000; ++i) {
        dead<Ship>();
        Ship* copy = new Ship(model);
        copy->fly();
        touch(copy, 1);
        copy->release();
        delete new Ship(model);
        delete new Hangar;
        copy = new (place) Ship(model);
        touch(copy, 1);
        copy->~Ship();
    }
}

struct Lasting {
    Ship* ship = nullptr;
    ~Lasting() {
        if (ship) ship->release();
    }
} lasting;

void afterMain() { lasting.ship = new Ship; }

void recurse(int depth) {
    if (depth == 0) return touchNew();
    recurse(depth - 1);
}

void deep() { recurse(200); }

// As code without frame pointers does, leaves other things where the caller's frame would be.
void wildFrames() {
    volatile uintptr_t* saved = static_cast<uintptr_t*>(__builtin_frame_address(0));
    const uintptr_t right = *saved, here = reinterpret_cast<uintptr_t>(saved);
    const uintptr_t wild[] = {0, 1, here, here + 3, here - 64, here + 8, here + 4096, here + (1 << 28), ~uintptr_t(7)};
    for (uintptr_t value : wild) {
        *saved = value;
        touchNew();
    }
    *saved = right;
}

// ---- Uses of the dead

void retainDead() { dead<Ship>()->retain(); }
void releaseDead() { dead<Radar>()->release(); }
void autoreleaseDead() { dead<Ship>()->autorelease(); }
void deleteDead() { delete dead<Ship>(); }
void callDead() { dead<Ship>()->fly(); }
void callDeadForValue() { dead<Ship>()->measure(); }
void callFirstBase() { dead<Radar>()->hear(); }
void callLastBase() { dead<Radar>()->watch(); }
void releaseVirtualBase() { dead<Shared>()->release(); }
void readDead() { printf("%d\n", dead<Ship>()->fuel); }

void callAfterReuse() {
    Ship* ship = dead<Ship>();
    for (int i = 0; i < 100; ++i) new Ship;
    ship->fly();
}

void releaseDeadLocal() {
    alignas(Ship) char place[sizeof(Ship)];
    Ship* ship = new (place) Ship;
    touch(ship, 1);
    ship->~Ship();
    memset(place, 0x5A, sizeof place);
    ship->release();
}

void releaseDeadMember() {
    Hangar* hangar = new Hangar;
    Ship* ship = &hangar->ship;
    touch(ship, 1);
    delete hangar;
    ship->release();
}

// ---- Endings

void segfault() {
    touchNew();
    int* volatile nowhere = reinterpret_cast<int*>(16);
    *nowhere = 1;
}

void aborts() {
    touchNew();
    abort();
}

void callNull() {
    touchNew();
    void (*volatile function)() = nullptr;
    function();
}

void overflow() {
    touchNew();
    recurse(-1);
}

#ifndef _WIN32

void killed() {
    many();
    raise(SIGKILL);
}

void smallDisk() {
    const rlimit limit = {400000, 400000};
    setrlimit(RLIMIT_FSIZE, &limit);
    many();
}

void children() {
    touchNew();
    if (fork() == 0) {
        many();
        execl(arguments[0], arguments[0], "many", nullptr);
    }
    wait(nullptr);
    touchNew();
}

void plugin() {
    touchNew();
    void* function = dlsym(dlopen(arguments[2], RTLD_NOW), "callFromPlugin");
    reinterpret_cast<void (*)(void (*)())>(function)(touchNew);
}

// Each arena goes without any destructor: one is given back to the system, and one is locked.
void arenas() {
    const size_t size = 1 << 16;
    void* blocks[3];
    for (void*& block : blocks) {
        block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        new (block) Ship;
    }
    munmap(blocks[0], size);
    mprotect(blocks[1], size, PROT_NONE);
    PoolManager::getInstance()->getCurrentPool()->clear();
}

void script() {
    recurse(1);
    if (!getenv("POOLPROOF_STACKS")) wildFrames();  // the unwinder would trust them
}

// The page above the fiber's stack cannot be read.
void fiber() {
    const size_t size = 1 << 16;
    char* stack = static_cast<char*>(mmap(nullptr, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
    mprotect(stack, size, PROT_READ | PROT_WRITE);
    ucontext_t outside, inside;
    getcontext(&inside);
    inside.uc_stack.ss_sp = stack;
    inside.uc_stack.ss_size = size;
    inside.uc_link = &outside;
    makecontext(&inside, script, 0);
    swapcontext(&outside, &inside);
}

// The recorder's `sigaction` shows the game only its own handlers.
extern "C" int __sigaction(int, const struct sigaction*, struct sigaction*);

// Says what the recorder has changed.
void surroundings() {
    struct sigaction action;
    __sigaction(SIGSEGV, nullptr, &action);
    stack_t stack;
    sigaltstack(nullptr, &stack);
    const bool reused = dead<Ship>() == dead<Ship>();
    printf("handler %d, signal stack %d, reused %d\n", action.sa_handler != SIG_DFL, !(stack.ss_flags & SS_DISABLE), reused);
}

// Runs before the recorder starts.
__attribute__((constructor(101))) void installOwnHandler() {
    if (getenv("OWN_HANDLER")) signal(SIGSEGV, [](int) { _exit(42); });
}

#endif

int main(int, char** argv) {
    arguments = argv;
#define CASE(name) \
    if (strcmp(argv[1], #name) == 0) return name(), 0;
    CASE(pools) CASE(bare) CASE(many) CASE(churn) CASE(threads) CASE(copies) CASE(afterMain) CASE(deep) CASE(wildFrames)
    CASE(largeObjects)
    CASE(retainDead) CASE(releaseDead) CASE(autoreleaseDead) CASE(deleteDead) CASE(callDead) CASE(callDeadForValue)
    CASE(callFirstBase) CASE(callLastBase) CASE(releaseVirtualBase) CASE(readDead) CASE(callAfterReuse)
    CASE(releaseDeadLocal) CASE(releaseDeadMember) CASE(segfault) CASE(aborts) CASE(callNull) CASE(overflow)
#ifndef _WIN32
    CASE(killed) CASE(smallDisk) CASE(children) CASE(plugin) CASE(surroundings) CASE(arenas) CASE(fiber)
#endif
    return 2;
}
