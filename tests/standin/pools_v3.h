// Autorelease pools with the interface of 3.x and Axmol, where a pool is open while it exists.
#pragma once

#include "entries.h"

namespace standin {

class AutoreleasePool {
public:
    inline AutoreleasePool();

    ~AutoreleasePool() {
        clear();
        innermost() = outer_;
    }

    void addObject(Ref* object) { entries_.add(object); }

    void clear() {
        entries_.takeAll().releaseUntilEmpty();
        // Before 3.5, whatever destructors autoreleased meanwhile is lost.
        if (kRules == Rules::V3_0) entries_ = Entries();
    }

private:
    friend class PoolManager;

    explicit AutoreleasePool(AutoreleasePool* outer) : outer_(outer) {
        if (!outer || !planted(Defect::PushIgnored)) innermost() = this;
    }

    static AutoreleasePool*& innermost() {
        static AutoreleasePool* pool = nullptr;
        return pool;
    }

    AutoreleasePool* outer_;
    Entries entries_;
};

class PoolManager {
public:
    static PoolManager* getInstance() {
        static PoolManager manager;
        return &manager;
    }

    static void destroyInstance() {
        while (AutoreleasePool* pool = AutoreleasePool::innermost()) delete pool;
    }

    AutoreleasePool* getCurrentPool() const {
        AutoreleasePool* pool = AutoreleasePool::innermost();
        return pool ? pool : new AutoreleasePool(nullptr);
    }
};

inline AutoreleasePool::AutoreleasePool() : AutoreleasePool(PoolManager::getInstance()->getCurrentPool()) {}

inline Ref::~Ref() {}

inline Ref* Ref::autorelease() {
    PoolManager::getInstance()->getCurrentPool()->addObject(this);
    return this;
}

}  // namespace standin
