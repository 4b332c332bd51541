// Hooks that tell poolproof's recorder what the engine does, for builds in which the linker's
// --wrap is not to be had. README.poolproof.md says how to add them. They are empty unless
// POOLPROOF_HOOKS is defined.
#ifndef POOLPROOF_HOOKS_H
#define POOLPROOF_HOOKS_H

#include <stddef.h>

#if defined(_MSC_VER)
#define POOLPROOF_NOINLINE __declspec(noinline)
#else
#define POOLPROOF_NOINLINE __attribute__((noinline))
#endif

// For a game whose engine is a library of its own.
#if defined(_MSC_VER)
#define POOLPROOF_EXPORTED __declspec(dllexport)
#elif defined(_WIN32)
#define POOLPROOF_EXPORTED  // to export one name would stop MinGW from exporting the engine
#else
#define POOLPROOF_EXPORTED __attribute__((visibility("default")))
#endif

namespace poolproof {

// One call of the engine, from its start to its end.
struct Call {
    enum Kind {
        Made, Destroyed, Retain, Release, Autorelease,
        PoolPushed, PoolClosing, Drain, Push, Pop, Shutdown, FindPool
    };

    Kind kind;
    const void* subject;  // the object or the pool
    const void* outer;    // what this call displaced in its thread's state
    unsigned stack;
    bool needsEnd;
};

#if defined(POOLPROOF_HOOKS)
class Hook {
public:
    // The stack starts at its return address. GCC heeds the attribute only here, in the class.
    POOLPROOF_NOINLINE Hook(Call::Kind kind, const void* subject);
    ~Hook();

private:
    Hook(const Hook&);
    Hook& operator=(const Hook&);
    Call call_;
};

POOLPROOF_EXPORTED POOLPROOF_NOINLINE void* hookedMalloc(size_t size);
POOLPROOF_EXPORTED POOLPROOF_NOINLINE void* hookedCalloc(size_t count, size_t size);
POOLPROOF_EXPORTED POOLPROOF_NOINLINE void* hookedRealloc(void* old, size_t size);
POOLPROOF_EXPORTED void hookedFree(void* start);

// A file that keeps pointers to objects in memory from `malloc` defines this before the include.
#if defined(POOLPROOF_HOOK_MALLOC)
#define malloc(size) ::poolproof::hookedMalloc(size)
#define calloc(count, size) ::poolproof::hookedCalloc(count, size)
#define realloc(old, size) ::poolproof::hookedRealloc(old, size)
#define free(start) ::poolproof::hookedFree(start)
#endif

#define POOLPROOF_HOOK(kind, subject) ::poolproof::Hook poolproofHook(::poolproof::Call::kind, subject)
#else
#define POOLPROOF_HOOK(kind, subject) ((void)0)
#endif

}  // namespace poolproof

// Every engine.
#define POOLPROOF_MADE(object) POOLPROOF_HOOK(Made, object)
#define POOLPROOF_DESTROYED(object) POOLPROOF_HOOK(Destroyed, object)
#define POOLPROOF_RETAIN(object) POOLPROOF_HOOK(Retain, object)
#define POOLPROOF_RELEASE(object) POOLPROOF_HOOK(Release, object)
#define POOLPROOF_AUTORELEASE(object) POOLPROOF_HOOK(Autorelease, object)
#define POOLPROOF_SHUTDOWN() POOLPROOF_HOOK(Shutdown, 0)

// 3.x, 4.0 and Axmol.
#define POOLPROOF_POOL_PUSHED(pool) POOLPROOF_HOOK(PoolPushed, pool)
#define POOLPROOF_POOL_CLOSING(pool) POOLPROOF_HOOK(PoolClosing, pool)
#define POOLPROOF_DRAIN(pool) POOLPROOF_HOOK(Drain, pool)

// 2.2.
#define POOLPROOF_PUSH() POOLPROOF_HOOK(Push, 0)
#define POOLPROOF_POP() POOLPROOF_HOOK(Pop, 0)

#endif
