#include "cocos2d.h"
#include "poolproof_hooks.h"

namespace cocos2d {

Ref::Ref() : count_(1) { POOLPROOF_MADE(this); }

Ref::~Ref() { POOLPROOF_DESTROYED(this); }

void Ref::retain() {
    POOLPROOF_RETAIN(this);
    ++count_;
}

void Ref::release() {
    POOLPROOF_RELEASE(this);
    if (--count_ == 0) delete this;
}

Ref* Ref::autorelease() {
    POOLPROOF_AUTORELEASE(this);
    PoolManager::getInstance()->getCurrentPool()->addObject(this);
    return this;
}

unsigned Ref::getReferenceCount() const { return count_; }

}  // namespace cocos2d
