// Prints the nanoseconds that one event takes. Arguments: the workload, the depth of the stack,
// and the number of events. For `pause` that is a number of blocks, and it prints the milliseconds
// of the longest frame and the peak megabytes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <map>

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

// Four blocks and a dozen pointers, which is about the mix of a real scene.
struct Actor : Sprite {
    Actor* parent = nullptr;
    std::vector<Actor*> children, neighbours;
    std::map<int, Actor*> targets;
};

static double longestFrame(long blocks) {
    static std::vector<Actor*> actors;
    for (long i = 0; i < blocks / 4; ++i) actors.push_back(new Actor);
    for (Actor* actor : actors) {
        const auto any = [] { return actors[rand() % actors.size()]; };
        actor->parent = actor->targets[0] = any();
        actor->children = {any(), any()};
        actor->neighbours = {any()};
        actor->retain();
        actor->release();
    }
    double longest = 0;
    for (long frame = 0; frame < blocks / 20; ++frame) {
        const auto start = std::chrono::steady_clock::now();
        PoolManager::getInstance()->getCurrentPool()->clear();
        const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
        longest = std::max(longest, time.count());
    }
    return longest;
}

__attribute__((noinline)) static void below(int depth, void (*workload)(long), long events) {
    if (depth == 0) return workload(events);
    below(depth - 1, workload, events);
    __asm__ volatile("");  // keeps the recursion from becoming a loop
}

int main(int, char** argv) {
    const long events = atol(argv[3]);
    if (strcmp(argv[1], "pause") == 0) {
        const double longest = longestFrame(events);
        rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        return printf("%f %f\n", longest, usage.ru_maxrss / 1e3) < 0;
    }
    const auto start = std::chrono::steady_clock::now();
    below(atoi(argv[2]), strcmp(argv[1], "counts") == 0 ? counts : lives, events);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    printf("%f\n", time.count() / events);
}
