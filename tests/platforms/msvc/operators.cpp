// Microsoft's runtime gives each module its own copy of each of these, unless the linker finds one
// sooner. Each is compiled apart, and chosen by OPERATOR.
#include <stdlib.h>

#include <new>

#if OPERATOR == 0
void* operator new(size_t size) { return malloc(size ? size : 1); }
#elif OPERATOR == 1
void* operator new[](size_t size) { return operator new(size); }
#elif OPERATOR == 2
void operator delete(void* block) noexcept { free(block); }
#elif OPERATOR == 3
void operator delete(void* block, size_t) noexcept { operator delete(block); }
#elif OPERATOR == 4
void operator delete[](void* block) noexcept { operator delete(block); }
#endif
