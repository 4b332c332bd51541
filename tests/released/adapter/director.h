// The side effects of starting a Director, which the adapter must keep out of its answers.
#pragma once

#include <cstdio>

#include "pools.h"

namespace standin {

inline void startDirectorOnce() {
    static bool isStarted = false;
    if (isStarted) return;
    isStarted = true;

    std::puts("stand-in: director started");
    std::fflush(stdout);
    (new Ref())->autorelease();
#ifdef STANDIN_2_2
    PoolManager::sharedPoolManager()->push();
#endif
}

}  // namespace standin
