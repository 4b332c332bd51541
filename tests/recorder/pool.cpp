#include "cocos2d.h"
#include "poolproof_hooks.h"

namespace cocos2d {

static PoolManager* manager;
static AutoreleasePool* current;

AutoreleasePool::AutoreleasePool() {
    PoolManager::getInstance();
    outer_ = current;
    current = this;
    POOLPROOF_POOL_PUSHED(this);
}

AutoreleasePool::~AutoreleasePool() {
    POOLPROOF_POOL_CLOSING(this);
    clear();
    current = outer_;
}

void AutoreleasePool::addObject(Ref* object) {
    POOLPROOF_AUTORELEASE(object);
    objects_.push_back(object);
}

void AutoreleasePool::clear() {
    POOLPROOF_DRAIN(this);
    std::vector<Ref*> objects;
    objects.swap(objects_);
    for (Ref* object : objects) object->release();
}

PoolManager* PoolManager::getInstance() {
    if (!manager) {
        manager = new PoolManager;
        new AutoreleasePool;
    }
    return manager;
}

AutoreleasePool* PoolManager::getCurrentPool() const { return current; }

}  // namespace cocos2d
