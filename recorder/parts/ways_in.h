// ---- The two ways in ----

#if defined(POOLPROOF_HOOKS)

namespace poolproof {

Hook::Hook(Call::Kind kind, const void* subject) {
    call_ = Call{kind, subject, nullptr, 0, false};
    if (idle()) return;
    const Site site = POOLPROOF_SITE(kStartsInHook);
    begin(call_, site);
}

Hook::~Hook() {
    if (call_.needsEnd) end(call_);
}

}  // namespace poolproof

#else

namespace poolproof {
namespace {

struct Wrapped {
    Call call;

    __attribute__((always_inline)) Wrapped(Call::Kind kind, const void* subject, const Site& site)
        : call{kind, subject, nullptr, 0, false} {
        if (!idle()) begin(call, site);
    }

    __attribute__((always_inline)) ~Wrapped() {
        if (call.needsEnd) end(call);
    }
};

}  // namespace

// Each wrapper hands on three words and returns one, which covers every signature below. A real
// function is weak, so that an engine may lack it. But a weak name fetches nothing from an archive,
// so one function of each class is needed, and has a -u in link.flags. Without that file, the
// link fails on those.
#define POOLPROOF_WRAPPER __attribute__((used, noinline, visibility("default"), section("poolproof_wrappers")))
#define POOLPROOF_WRAP_AS(linkage, name, symbol, kind, subject)                            \
    linkage void* real##name(void*, void*, void*) __asm__("__real_" symbol);               \
    POOLPROOF_WRAPPER void* wrap##name(void*, void*, void*) __asm__("__wrap_" symbol);     \
    void* wrap##name(void* self, void* first, void* second) {                              \
        const Site site = POOLPROOF_SITE(0);                                               \
        Wrapped wrapped(Call::kind, subject, site);                                        \
        return real##name(self, first, second);                                            \
    }
#define POOLPROOF_WRAP(name, symbol, kind, subject) POOLPROOF_WRAP_AS(__attribute__((weak)), name, symbol, kind, subject)
#define POOLPROOF_WRAP_NEEDED(name, symbol, kind, subject) POOLPROOF_WRAP_AS(extern, name, symbol, kind, subject)

#define POOLPROOF_OF_COUNTED(member) "_ZN" POOLPROOF_NAMESPACE POOLPROOF_COUNTED_NAME member

POOLPROOF_WRAP_NEEDED(Release, POOLPROOF_OF_COUNTED("7releaseEv"), Release, self)
POOLPROOF_WRAP(Retain, POOLPROOF_OF_COUNTED("6retainEv"), Retain, self)
POOLPROOF_WRAP(Autorelease, POOLPROOF_OF_COUNTED("11autoreleaseEv"), Autorelease, self)
// 1 is for a whole object and 2 for a base. The deleting destructor, D0, is reached only through
// the virtual table, which --wrap does not change.
POOLPROOF_WRAP(Make1, POOLPROOF_OF_COUNTED("C1Ev"), Made, self)
POOLPROOF_WRAP(Make2, POOLPROOF_OF_COUNTED("C2Ev"), Made, self)
POOLPROOF_WRAP(Destroy1, POOLPROOF_OF_COUNTED("D1Ev"), Destroyed, self)
POOLPROOF_WRAP(Destroy2, POOLPROOF_OF_COUNTED("D2Ev"), Destroyed, self)

#if defined(POOLPROOF_2_2)

#define POOLPROOF_OF_MANAGER(member) "_ZN7cocos2d13CCPoolManager" member
POOLPROOF_WRAP(Push, POOLPROOF_OF_MANAGER("4pushEv"), Push, nullptr)
POOLPROOF_WRAP(Pop, POOLPROOF_OF_MANAGER("3popEv"), Pop, nullptr)
POOLPROOF_WRAP(Add, POOLPROOF_OF_MANAGER("9addObjectEPNS_8CCObjectE"), Autorelease, first)
POOLPROOF_WRAP(Purge, POOLPROOF_OF_MANAGER("16purgePoolManagerEv"), Shutdown, nullptr)

#else

#define POOLPROOF_OF_POOL(member) "_ZN" POOLPROOF_NAMESPACE "15AutoreleasePool" member
#define POOLPROOF_WRAP_POOL_CONSTRUCTOR(name, parameters)                         \
    POOLPROOF_WRAP(name##1, POOLPROOF_OF_POOL("C1E" parameters), PoolPushed, self) \
    POOLPROOF_WRAP(name##2, POOLPROOF_OF_POOL("C2E" parameters), PoolPushed, self)

POOLPROOF_WRAP_POOL_CONSTRUCTOR(Pool, "v")
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolChars, "PKc")
// A pool's name, as each standard library spells it.
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolGnu, "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE")
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolOldGnu, "RKSs")
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolLlvm, "RKNSt3__112basic_stringIcNS1_11char_traitsIcEENS1_9allocatorIcEEEE")
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolNdk, "RKNSt6__ndk112basic_stringIcNS1_11char_traitsIcEENS1_9allocatorIcEEEE")
#if defined(AX_VERSION)
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolGnuView, "St17basic_string_viewIcSt11char_traitsIcEE")
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolLlvmView, "NSt3__117basic_string_viewIcNS1_11char_traitsIcEEEE")
POOLPROOF_WRAP_POOL_CONSTRUCTOR(PoolNdkView, "NSt6__ndk117basic_string_viewIcNS1_11char_traitsIcEEEE")
#endif
POOLPROOF_WRAP(Close1, POOLPROOF_OF_POOL("D1Ev"), PoolClosing, self)
POOLPROOF_WRAP(Close2, POOLPROOF_OF_POOL("D2Ev"), PoolClosing, self)
POOLPROOF_WRAP_NEEDED(Clear, POOLPROOF_OF_POOL("5clearEv"), Drain, self)
POOLPROOF_WRAP(Add, POOLPROOF_OF_POOL("9addObjectEPNS_" POOLPROOF_COUNTED_NAME "E"), Autorelease, first)
POOLPROOF_WRAP_NEEDED(Manager, "_ZN" POOLPROOF_NAMESPACE "11PoolManager11getInstanceEv", FindPool, nullptr)
POOLPROOF_WRAP(Current, "_ZNK" POOLPROOF_NAMESPACE "11PoolManager14getCurrentPoolEv", FindPool, nullptr)
POOLPROOF_WRAP(Purge, "_ZN" POOLPROOF_NAMESPACE "11PoolManager15destroyInstanceEv", Shutdown, nullptr)

// If a needed function is inline, naming it here gives the linker a copy.
__attribute__((used)) const auto kClear = &engine::AutoreleasePool::clear;
__attribute__((used)) const auto kGetInstance = &engine::PoolManager::getInstance;

#endif

}  // namespace poolproof

#endif
