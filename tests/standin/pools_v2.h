// Autorelease pools with the interface of 2.2, where the manager opens and closes them.
#pragma once

#include <cassert>
#include <deque>

#include "entries.h"

namespace standin {

class AutoreleasePool {
public:
    void clear() { entries_.releaseUntilEmpty(); }

private:
    friend class Ref;
    Entries entries_;
};

class PoolManager {
public:
    static PoolManager* sharedPoolManager() {
        // Never freed, so that it outlives every object.
        static PoolManager* const manager = new PoolManager();
        return manager;
    }

    static void purgePoolManager() {
        std::deque<AutoreleasePool>& pools = sharedPoolManager()->pools_;
        assert(!pools.empty() && "like 2.2, the stand-in cannot purge a manager that has no pool");
        for (AutoreleasePool& pool : pools) pool.clear();
        pools.clear();
    }

    void push() {
        if (pools_.empty() || !planted(Defect::PushIgnored)) pools_.emplace_back();
    }

    void pop() {
        if (pools_.empty()) return;
        pools_.back().clear();
        if (pools_.size() > 1) pools_.pop_back();
    }

private:
    friend class Ref;

    // Private as in 2.2, so that the adapter has to reach it in the same way.
    AutoreleasePool* getCurReleasePool() {
        if (pools_.empty()) push();
        return &pools_.back();
    }

    std::deque<AutoreleasePool> pools_;
};

inline Ref::~Ref() { PoolManager::sharedPoolManager()->getCurReleasePool()->entries_.dropAllOf(this); }

inline Ref* Ref::autorelease() {
    PoolManager::sharedPoolManager()->getCurReleasePool()->entries_.add(this);
    return this;
}

}  // namespace standin
