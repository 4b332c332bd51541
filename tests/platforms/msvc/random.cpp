// Rust's standard library seeds its hash tables from this function of Windows. Any bytes will do here.
#include <string.h>

extern "C" __declspec(dllexport) int __stdcall ProcessPrng(void* bytes, size_t size) {
    memset(bytes, 7, size);
    return 1;
}
