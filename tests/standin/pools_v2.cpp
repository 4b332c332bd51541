#include "pools_v2.h"

#include <cassert>

#include "hooks.h"

namespace cocos2d {

CCAutoreleasePool::CCAutoreleasePool() {}

CCAutoreleasePool::~CCAutoreleasePool() {}

void CCAutoreleasePool::addObject(CCObject* object) { owed_.add(object); }

void CCAutoreleasePool::removeObject(CCObject* object) { owed_.dropAllOf(object); }

void CCAutoreleasePool::clear() {
    owed_.releaseUntilEmpty();
}

static CCPoolManager* sharedManager = nullptr;

CCPoolManager* CCPoolManager::sharedPoolManager() {
    if (!sharedManager) sharedManager = new CCPoolManager();
    return sharedManager;
}

void CCPoolManager::purgePoolManager() {
    HOOK(POOLPROOF_SHUTDOWN());
    delete sharedManager;
    sharedManager = nullptr;
}

CCPoolManager::CCPoolManager() {}

CCPoolManager::~CCPoolManager() {
    assert(!pools_.empty() && "like 2.2, the stand-in cannot purge a manager that has no pool");
    finalize();
    while (!pools_.empty()) dropInnermost();
}

void CCPoolManager::finalize() {
    for (CCAutoreleasePool* pool : pools_) pool->clear();
}

void CCPoolManager::push() {
    HOOK(POOLPROOF_PUSH());
    if (!pools_.empty() && planted(Defect::PushIgnored)) return;
    pools_.push_back(new CCAutoreleasePool());
}

void CCPoolManager::pop() {
    HOOK(POOLPROOF_POP());
    if (pools_.empty()) return;
    pools_.back()->clear();
    if (pools_.size() > 1) dropInnermost();
}

void CCPoolManager::addObject(CCObject* object) { getCurReleasePool()->addObject(object); }

void CCPoolManager::removeObject(CCObject* object) { getCurReleasePool()->removeObject(object); }

CCAutoreleasePool* CCPoolManager::getCurReleasePool() {
    if (pools_.empty()) push();
    return pools_.back();
}

void CCPoolManager::dropInnermost() {
    CCAutoreleasePool* pool = pools_.back();
    pools_.pop_back();
    pool->release();
}

}  // namespace cocos2d
