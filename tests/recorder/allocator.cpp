// A game's own allocator, whose blocks `malloc` does not know.
#include <stdlib.h>

#include <new>

const size_t kHeader = 16;

void* operator new(size_t size) { return static_cast<char*>(malloc(kHeader + size)) + kHeader; }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return operator new(size); }

void operator delete(void* block) noexcept {
    if (block) free(static_cast<char*>(block) - kHeader);
}
