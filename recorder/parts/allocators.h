// ---- The allocators, by each way in ----

// Gives `start`, a new block of `size` bytes. It has to stand in the function that the game called.
#define POOLPROOF_TRACKED(start, size) \
    (::poolproof::tracking() ? ::poolproof::track(::poolproof::Site POOLPROOF_SITE(0), start, size, 0) : (start))

#if defined(POOLPROOF_HOOKS)

namespace poolproof {

void* hookedMalloc(size_t size) { return POOLPROOF_TRACKED(malloc(size), size); }
void* hookedCalloc(size_t count, size_t size) { return POOLPROOF_TRACKED(calloc(count, size), count * size); }

void* hookedRealloc(void* old, size_t size) {
    return tracking() ? reallocate(Site POOLPROOF_SITE(0), realloc, old, size) : realloc(old, size);
}

void hookedFree(void* start) {
    if (tracking()) untrack(start);
    free(start);
}

}  // namespace poolproof

// No hook sees a block come or go, so `operator new` and `operator delete` are replaced by ones
// that, like the standard ones, call `malloc` and `free`.
#if !defined(POOLPROOF_SANITIZED) && !defined(POOLPROOF_LEAVE_DELETE)

#if defined(_WIN32)
#define POOLPROOF_REPLACEABLE POOLPROOF_NOINLINE
#else
#define POOLPROOF_REPLACEABLE __attribute__((weak))  // the game's own wins
#endif

// Each module on Windows would get its own from Microsoft's runtime. The linker looks there last,
// so a game that links the engine's DLL takes these instead.
#if defined(_MSC_VER)
#if defined(_WIN64)
#pragma comment(linker, "/EXPORT:??2@YAPEAX_K@Z")
#pragma comment(linker, "/EXPORT:??_U@YAPEAX_K@Z")
#pragma comment(linker, "/EXPORT:??2@YAPEAX_KAEBUnothrow_t@std@@@Z")
#pragma comment(linker, "/EXPORT:??3@YAXPEAX@Z")
#pragma comment(linker, "/EXPORT:??_V@YAXPEAX@Z")
#pragma comment(linker, "/EXPORT:??3@YAXPEAX_K@Z")
#pragma comment(linker, "/EXPORT:??_V@YAXPEAX_K@Z")
#else
#pragma comment(linker, "/EXPORT:??2@YAPAXI@Z")
#pragma comment(linker, "/EXPORT:??_U@YAPAXI@Z")
#pragma comment(linker, "/EXPORT:??2@YAPAXIABUnothrow_t@std@@@Z")
#pragma comment(linker, "/EXPORT:??3@YAXPAX@Z")
#pragma comment(linker, "/EXPORT:??_V@YAXPAX@Z")
#pragma comment(linker, "/EXPORT:??3@YAXPAXI@Z")
#pragma comment(linker, "/EXPORT:??_V@YAXPAXI@Z")
#endif
#endif

namespace poolproof {
namespace {

void* allocateOrNull(size_t size) {
    for (;;) {
        if (void* start = malloc(size ? size : 1)) return start;
        const std::new_handler handler = std::get_new_handler();
        if (!handler) return nullptr;
        handler();
    }
}

void* allocateOrThrow(size_t size) {
    if (void* start = allocateOrNull(size)) return start;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw std::bad_alloc();
#else
    abort();
#endif
}

}  // namespace
}  // namespace poolproof

POOLPROOF_REPLACEABLE void* operator new(size_t size) {
    using poolproof::word;
    return POOLPROOF_TRACKED(poolproof::allocateOrThrow(size), size);
}

// These go through the plain one, which may be the game's own, and then track the block afresh for their caller.
POOLPROOF_REPLACEABLE void* operator new[](size_t size) {
    using poolproof::word;
    return POOLPROOF_TRACKED(::operator new(size), size);
}

POOLPROOF_REPLACEABLE void* operator new(size_t size, const std::nothrow_t&) noexcept {
    using poolproof::word;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return POOLPROOF_TRACKED(::operator new(size), size);
    } catch (...) {
        return nullptr;
    }
#else
    return POOLPROOF_TRACKED(::operator new(size), size);
#endif
}

POOLPROOF_REPLACEABLE void operator delete(void* start) noexcept {
    poolproof::keepOrFree(poolproof::Block{start, 0, [](void* block, size_t) { free(block); }});
}

POOLPROOF_REPLACEABLE void operator delete(void* start, size_t) noexcept { ::operator delete(start); }
POOLPROOF_REPLACEABLE void operator delete[](void* start) noexcept { ::operator delete(start); }
POOLPROOF_REPLACEABLE void operator delete[](void* start, size_t) noexcept { ::operator delete(start); }

#endif

#else

namespace poolproof {
namespace {

// The destructor of a bare counted object, or one that is inline, cannot be wrapped. That its
// block is freed during its last release shows the death all the same.
void noticeUnseenDeath(const Site& site, Word block) {
    const Word address = word(dying);
    {
        Locked locked;
        const Object* object = objects.find(address);
        const Class* type = object && object->life == kAlive && object->table ? classes.find(object->table) : nullptr;
        if (!type || address + type->start != block) return;
    }
    dying = nullptr;
    Stack stack;
    capture(site, stack);
    layOut(address, destroyed(address, 0, stack));
}

void onDelete(const Site& site, const Block& block) {
    const Word kLargestOffset = 4096;
    if (recording() && dying && !holdsLock && word(dying) - word(block.start) < kLargestOffset) {
        noticeUnseenDeath(site, word(block.start));
    }
    keepOrFree(block);
}

}  // namespace

#if __SIZEOF_SIZE_T__ == 8
#define POOLPROOF_SIZE "m"
#else
#define POOLPROOF_SIZE "j"
#endif
#define POOLPROOF_NOTHROW "RKSt9nothrow_t"
#define POOLPROOF_SIZED_DELETE "_ZdlPv" POOLPROOF_SIZE

// Declares `realNAME`, and begins the definition of `wrapNAME`.
#define POOLPROOF_ALLOCATOR(result, name, symbol, parameters)                \
    result real##name parameters __asm__("__real_" symbol);                  \
    POOLPROOF_WRAPPER result wrap##name parameters __asm__("__wrap_" symbol); \
    result wrap##name parameters

POOLPROOF_ALLOCATOR(void*, New, "_Znw" POOLPROOF_SIZE, (size_t size)) { return POOLPROOF_TRACKED(realNew(size), size); }
POOLPROOF_ALLOCATOR(void*, NewArray, "_Zna" POOLPROOF_SIZE, (size_t size)) { return POOLPROOF_TRACKED(realNewArray(size), size); }
POOLPROOF_ALLOCATOR(void*, Malloc, "malloc", (size_t size)) { return POOLPROOF_TRACKED(realMalloc(size), size); }

POOLPROOF_ALLOCATOR(void*, NothrowNew, "_Znw" POOLPROOF_SIZE POOLPROOF_NOTHROW, (size_t size, const std::nothrow_t& tag)) {
    return POOLPROOF_TRACKED(realNothrowNew(size, tag), size);
}

POOLPROOF_ALLOCATOR(void*, NothrowNewArray, "_Zna" POOLPROOF_SIZE POOLPROOF_NOTHROW, (size_t size, const std::nothrow_t& tag)) {
    return POOLPROOF_TRACKED(realNothrowNewArray(size, tag), size);
}

POOLPROOF_ALLOCATOR(void*, Calloc, "calloc", (size_t count, size_t size)) {
    return POOLPROOF_TRACKED(realCalloc(count, size), count * size);
}

POOLPROOF_ALLOCATOR(void*, Realloc, "realloc", (void* old, size_t size)) {
    return tracking() ? reallocate(Site POOLPROOF_SITE(0), realRealloc, old, size) : realRealloc(old, size);
}

POOLPROOF_ALLOCATOR(void, Free, "free", (void* start)) {
    if (tracking()) untrack(start);
    realFree(start);
}

POOLPROOF_ALLOCATOR(void, DeleteArray, "_ZdaPv", (void* start)) {
    if (tracking()) untrack(start);
    realDeleteArray(start);
}

// The plain one may always stand for it, and the sized one may have been left in a static C++ library.
POOLPROOF_WRAPPER void wrapSizedDeleteArray(void*, size_t) __asm__("__wrap__ZdaPv" POOLPROOF_SIZE);
void wrapSizedDeleteArray(void* start, size_t) { wrapDeleteArray(start); }

__attribute__((weak)) void realSizedDelete(void*, size_t) __asm__("__real_" POOLPROOF_SIZED_DELETE);
POOLPROOF_WRAPPER void wrapSizedDelete(void*, size_t) __asm__("__wrap_" POOLPROOF_SIZED_DELETE);
POOLPROOF_WRAPPER void wrapDelete(void*) __asm__("__wrap__ZdlPv");

static void deleteWithoutSize(void* start, size_t) { poolproofRealDelete(start); }

void wrapSizedDelete(void* start, size_t size) {
    // The sized one may have been left in a static C++ library.
    const Block block = {start, size, realSizedDelete ? realSizedDelete : deleteWithoutSize};
    if (!tracking()) return block.free(start, size);
    const Site site = POOLPROOF_SITE(0);
    onDelete(site, block);
}

void wrapDelete(void* start) {
    if (!tracking()) return poolproofRealDelete(start);
    const Site site = POOLPROOF_SITE(0);
    onDelete(site, Block{start, 0, deleteWithoutSize});
}

}  // namespace poolproof

#endif
