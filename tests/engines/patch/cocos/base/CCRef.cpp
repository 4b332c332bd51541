// Ref::Ref() { is only named here, and so is #include "poolproof_hooks.h".
#include "cocos2d.h"
#if defined(LEAK_DETECTION)
#  include <mutex>
#endif

NS_CC_BEGIN

extern const char* const kText[] = {"void Ref::retain() {", R"x(" )" Ref::~Ref() { )x", "\"}"};
extern const char kBrace = '}';

#if defined(SCRIPTS)
Ref::Ref() : count_(1), script_(1)
#else
Ref::Ref(void)
: count_{1} // {
#  if !defined(LEAK_DETECTION)
, script_{}
#  endif
#endif
{
	(void)script_;
}

Ref::~Ref() {}

/* void Ref::retain()
{ */
void Ref::retain() { ++count_; }

void Ref::retain(int times) {
    while (times--) Ref::retain();
}

#if 0
void Ref::release() {
#endif

void
Ref :: release() { // the last one deletes
#if defined(SCRIPTS)
    if (--count_ == 0 && !script_) {
#else
    if (--count_ == 0) {
#endif
        delete this;
    }
}

#if defined(SCRIPTS)
Ref* Ref::autorelease() { return this; }
#else
Ref* Ref::autorelease() { /* until the
    end of the frame */
    PoolManager::current->addObject(this);
    return this;
}
#endif

NS_CC_END
