// A game for tests/record.rs. Its argument says how it ends. With PLUGIN it is a shared library.
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <string>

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
    return ending == "fail" ? 3 : 0;
}

#endif
