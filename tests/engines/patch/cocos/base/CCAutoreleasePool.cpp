#if !defined(WITHOUT_POOLS)
#include "cocos2d.h"

namespace cocos2d
{

AutoreleasePool* PoolManager::current;

AutoreleasePool::AutoreleasePool() : name_(""), outer_(PoolManager::current) { PoolManager::current = this; }

AutoreleasePool::AutoreleasePool(const char* name)
    : name_{name}
    , outer_{PoolManager::current}
{
    if (name_) {
        PoolManager::current = this;
    }
}

AutoreleasePool::AutoreleasePool(int) : AutoreleasePool() {}

AutoreleasePool::~AutoreleasePool()
{
    AutoreleasePool::clear();
    PoolManager::current = outer_;
}

void AutoreleasePool::addObject(Ref *added)
{
    objects_.push_back(added);
}

void AutoreleasePool::clear()
{
    std::vector<Ref*> objects;
    objects.swap(objects_);
    for (Ref* object : objects) object->release();
}

void PoolManager::destroyInstance() { delete current; } }
#endif
