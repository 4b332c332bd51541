#include "pools_v3.h"

#include "hooks.h"

namespace STANDIN_NAMESPACE {

AutoreleasePool::AutoreleasePool() {
    PoolManager::getInstance()->push(this);
    HOOK(POOLPROOF_POOL_PUSHED(this));
}

AutoreleasePool::AutoreleasePool(STANDIN_POOL_NAME) {
    PoolManager::getInstance()->push(this);
    HOOK(POOLPROOF_POOL_PUSHED(this));
}

AutoreleasePool::~AutoreleasePool() {
    HOOK(POOLPROOF_POOL_CLOSING(this));
    clear();
    PoolManager::getInstance()->innermost_ = outer_;
}

void AutoreleasePool::addObject(Counted* object) { owed_.add(object); }

void AutoreleasePool::clear() {
    HOOK(POOLPROOF_DRAIN(this));
    owed_.takeAll().releaseUntilEmpty();
    // Before 3.5, whatever destructors autoreleased meanwhile is lost.
    if (kRules == Rules::V3_0) owed_ = Entries();
}

bool AutoreleasePool::contains(Counted* object) const { return owed_.contains(object); }

static PoolManager* sharedManager = nullptr;

PoolManager* PoolManager::getInstance() {
    if (!sharedManager) {
        sharedManager = new PoolManager();
        new AutoreleasePool();  // The base pool, which the manager deletes.
    }
    return sharedManager;
}

void PoolManager::destroyInstance() {
    HOOK(POOLPROOF_SHUTDOWN());
    delete sharedManager;
    sharedManager = nullptr;
}

PoolManager::~PoolManager() {
    while (innermost_) delete innermost_;
}

AutoreleasePool* PoolManager::getCurrentPool() const { return innermost_; }

bool PoolManager::isObjectInPools(Counted* object) const {
    for (const AutoreleasePool* pool = innermost_; pool; pool = pool->outer_) {
        if (pool->contains(object)) return true;
    }
    return false;
}

void PoolManager::push(AutoreleasePool* pool) {
    pool->outer_ = innermost_;
    if (!innermost_ || !planted(Defect::PushIgnored)) innermost_ = pool;
}

}  // namespace STANDIN_NAMESPACE
