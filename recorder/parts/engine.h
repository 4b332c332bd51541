// ---- The engine: its counted class, and the names that the linker knows it by ----

#if defined(__has_include) && !defined(POOLPROOF_ENGINE_HEADER)
#if __has_include("axmol/axmol.h")
#define POOLPROOF_ENGINE_HEADER "axmol/axmol.h"
#elif __has_include("axmol.h") && !__has_include("cocos2d.h")
#define POOLPROOF_ENGINE_HEADER "axmol.h"
#endif
#endif

#if defined(POOLPROOF_ENGINE_HEADER)
#include POOLPROOF_ENGINE_HEADER
#else
#include "cocos2d.h"
#endif

// Axmol comes first because its cocos2d.h also claims to be cocos2d-x 4.0.
#if defined(AX_VERSION)
#define POOLPROOF_FAMILY 1
#define POOLPROOF_VERSION AX_VERSION
#define POOLPROOF_NAMESPACE "2ax"
#if AX_VERSION < 0x00020103
#define POOLPROOF_COUNTED Ref
#define POOLPROOF_COUNTED_NAME "3Ref"
#else
#define POOLPROOF_COUNTED Object
#define POOLPROOF_COUNTED_NAME "6Object"
#endif
#elif defined(COCOS2D_VERSION)
#define POOLPROOF_FAMILY 0
#define POOLPROOF_VERSION COCOS2D_VERSION
#define POOLPROOF_NAMESPACE "7cocos2d"
#if COCOS2D_VERSION < 0x00030000
#define POOLPROOF_2_2
#define POOLPROOF_COUNTED CCObject
#define POOLPROOF_COUNTED_NAME "8CCObject"
#else
#define POOLPROOF_COUNTED Ref
#define POOLPROOF_COUNTED_NAME "3Ref"
#endif
#else
#error "The engine's header defines neither COCOS2D_VERSION nor AX_VERSION."
#endif

namespace poolproof {
namespace {

#if defined(AX_VERSION)
namespace engine = ::ax;
#else
namespace engine = ::cocos2d;
#endif
typedef engine::POOLPROOF_COUNTED Counted;

#if defined(POOLPROOF_2_2)
const bool kManagerOwnsPools = true;
const int kDestructorSlot = 1;  // in the virtual table, after copyWithZone
unsigned countOf(const Counted* object) { return object->retainCount(); }
#else
const bool kManagerOwnsPools = false;
const int kDestructorSlot = 0;
unsigned countOf(const Counted* object) { return object->getReferenceCount(); }
#endif

}  // namespace
}  // namespace poolproof
