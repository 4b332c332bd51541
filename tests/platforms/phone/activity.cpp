// Stands in for Android's side of an app: it loads the game's library, and its allocator puts a tag
// in the top byte of each pointer. `activity LIBRARY FOLDER [BUG]`
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/prctl.h>

#if defined(__aarch64__)

static void* tagged(void* block) { return block ? (void*)((uintptr_t)block | 0xB4ull << 56) : block; }
static void* plain(void* block) { return (void*)((uintptr_t)block << 8 >> 8); }

// Until the kernel has been told, it refuses tagged pointers.
static bool isTagging;
static void* handOut(void* block) { return isTagging ? tagged(block) : block; }

extern "C" {
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void*, size_t), __libc_free(void*);

void* malloc(size_t size) { return handOut(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) { return handOut(__libc_calloc(count, size)); }
void* realloc(void* block, size_t size) { return handOut(__libc_realloc(plain(block), size)); }
void free(void* block) { __libc_free(plain(block)); }
}

static bool startTagging() {
    isTagging = prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0) == 0;
    return isTagging;
}

#else

static bool startTagging() { return true; }

#endif

int main(int argc, char** argv) {
    void* library = startTagging() ? dlopen(argv[1], RTLD_NOW) : nullptr;
    if (!library) {
        fprintf(stderr, "activity: cannot tag pointers, or load the game: %s\n", dlerror());
        return 3;
    }
    const auto launch = reinterpret_cast<int (*)(int, char**)>(dlsym(library, "launch"));
    return launch(argc - 2, argv + 2);
}
