// Prints the nanoseconds that one event takes. Arguments: the workload, the depth of the stack,
// and the number of events.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <chrono>

#include "cocos2d.h"

using namespace cocos2d;

struct Sprite : Ref {
    char state[600];
    Sprite() {}
};

// Retains and releases, spread over many objects.
static void counts(long events) {
    std::vector<Sprite> sprites(2000);
    for (long i = 0; i < events / 2; ++i) {
        sprites[i * 7 % 2000].retain();
        sprites[i * 7 % 2000].release();
    }
}

// Made, autoreleased, released by a drain, and destroyed.
static void lives(long events) {
    for (long i = 0; i < events / 4; ++i) {
        (new Sprite)->autorelease();
        if (i % 50 == 49) PoolManager::getInstance()->getCurrentPool()->clear();
    }
}

__attribute__((noinline)) static void below(int depth, void (*workload)(long), long events) {
    if (depth == 0) return workload(events);
    below(depth - 1, workload, events);
    __asm__ volatile("");  // keeps the recursion from becoming a loop
}

int main(int, char** argv) {
    const long events = atol(argv[3]);
    const auto start = std::chrono::steady_clock::now();
    below(atoi(argv[2]), strcmp(argv[1], "counts") == 0 ? counts : lives, events);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    printf("%f\n", time.count() / events);
}
