// A game for tests/engines/record.rs. Its arguments say what it does after playing. With PLUGIN it is a shared library.
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <thread>

#include "cocos2d.h"

void pluginHolds(cocos2d::Ref* object);

#if defined(PLUGIN)

void pluginHolds(cocos2d::Ref* object) {
    object->retain();  // at: plugin
    object->release();
}

#else

#define INLINED inline __attribute__((always_inline))

namespace shop {

struct Coin : cocos2d::Ref {};

template <typename T>
struct Purse {
    INLINED static void weigh(T* coin) {
        coin->retain();  // at: template
        coin->release();
    }
};

namespace {
struct Till {
    INLINED void count(Coin* coin) {
        coin->retain();  // at: local
        coin->release();
    }
};
}  // namespace

struct Keeper {
    __attribute__((noinline)) void sell(Coin* coin);
};

void Keeper::sell(Coin* coin) {
    Purse<Coin>::weigh(coin);  // at: inliner
    Till().count(coin);
    auto bite = [coin]() __attribute__((always_inline)) {
        coin->retain();  // at: lambda
        coin->release();
    };
    bite();
}

}  // namespace shop

__attribute__((noinline)) void writeTo(uintptr_t address) {
    *reinterpret_cast<volatile int*>(address) = 1;  // at: write
}

volatile uintptr_t nowhere = 0;
struct sigaction displaced;
void* guardedPage;
sigjmp_buf beforeFault;

int overflow(int depth) {
    volatile int room[100] = {depth};
    return depth < 0 ? 0 : overflow(depth + 1) + room[0];
}

void jumpOutOf(int number, void (*fault)()) {
    signal(number, [](int) { siglongjmp(beforeFault, 1); });
    if (!sigsetjmp(beforeFault, 1)) fault();
}

void handle(void (*handler)(int), int flags = 0) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaction(SIGSEGV, &action, &displaced);
}

void setUpHandlers(const std::string& step) {
    if (step == "handler-leaves") {
        for (int number : {SIGSEGV, SIGABRT}) signal(number, [](int) { _exit(0); });
    }
    if (step == "handler-exits") handle([](int) { exit(0); });
    if (step == "handler-returns") signal(SIGABRT, [](int) {});
    if (step == "handler-once") handle([](int) {}, SA_RESETHAND);
    if (step == "handler-chains") handle([](int) { sigaction(SIGSEGV, &displaced, nullptr); });
    if (step == "terminate-exits") std::set_terminate([] { exit(4); });
    if (step == "terminate-leaves") std::set_terminate([] { _exit(0); });
    if (step == "handler-plays") {
        signal(SIGILL, [](int) {
            (new shop::Coin)->release();
            exit(0);
        });
    }
    if (step == "crash-at-exit") atexit([] { writeTo(nowhere); });
    if (step == "blocked") {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, nullptr);
    }
}

void take(const std::string& step) {
    setUpHandlers(step);
    if (step == "busy") {
        for (int i = 0; i < 20000; ++i) (new shop::Coin)->release();
    }
    if (step == "close-files") {
        for (int file = 3; file < 1024; ++file) close(file);
    }
    if (step == "mended-fault") {
        guardedPage = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
        handle([](int) { mprotect(guardedPage, 4096, PROT_WRITE); });
        writeTo(reinterpret_cast<uintptr_t>(guardedPage));
        sigaction(SIGSEGV, &displaced, nullptr);
    }
    if (step == "in-child" && fork() != 0) {
        wait(nullptr);
        exit(0);
    }
    if (step == "in-background" && fork() != 0) exit(0);
    if (step == "null") writeTo(nowhere);  // at: null
    if (step == "far-member") writeTo(nowhere + 0x20000);
    if (step == "wild") writeTo(~nowhere / 3);
    if (step == "illegal") raise(SIGILL);
    if (step == "probe") jumpOutOf(SIGILL, [] { raise(SIGILL); });
    if (step == "probe-in-thread") std::thread(take, "probe").join();
    if (step == "jump-from-null") jumpOutOf(SIGSEGV, [] { writeTo(nowhere); });
    if (step == "thread-overflows") std::thread(overflow, 0).join();
    if (step == "pipe") raise(SIGPIPE);
    if (step == "alarm") raise(SIGALRM);
    if (step == "killed") raise(SIGKILL);
    if (step == "exit-in-catch") {
        try {
            throw 1;
        } catch (int) {
            exit(0);
        }
    }
    if (step == "abort") abort();
    if (step == "throw") throw 1;
    if (step == "terminated") raise(SIGTERM);
    if (step == "leave") _exit(0);
    if (step == "give-up") _exit(4);
    if (step == "fail") exit(3);
}

int main(int count, char** words) {
    const std::string ending = count > 1 ? words[1] : "";
    shop::Coin* coin = new shop::Coin;
    coin->autorelease();
    shop::Keeper().sell(coin);
    pluginHolds(coin);
    cocos2d::PoolManager::getInstance()->getCurrentPool()->clear();

    if (ending == "stubborn") signal(SIGINT, [](int) { (void)!write(1, "no\n", 3); });
    puts("playing");
    fflush(stdout);
    if (ending == "unhandled") signal(SIGSEGV, SIG_DFL);
    if (ending == "crash" || ending == "unhandled") raise(SIGSEGV);
    if (ending == "wait" || ending == "stubborn") {
        alarm(60);
        for (;;) pause();
    }
    for (int i = 1; i < count; ++i) {
        take(words[i]);
        if (std::string(words[i]) == "restart") execv(words[i] = words[0], words + i);
    }
}

#endif
