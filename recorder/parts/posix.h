// ---- The system: Linux, Android and Apple's ----

#if !defined(_WIN32)

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>
#if defined(__APPLE__)
#include <dlfcn.h>
#include <mach-o/loader.h>
#include <mach/mach.h>
#include <malloc/malloc.h>
#include <sys/ucontext.h>
#else
#include <link.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <ucontext.h>
#endif

namespace poolproof {
namespace {
namespace os {

void* allocate(size_t size) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

void deallocate(void* memory, size_t size) { munmap(memory, size); }
void yield() { sched_yield(); }

void say(const char* text) {
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

size_t sizeOfBlock(void* block) {
#if defined(__APPLE__)
    return malloc_size(block);
#else
    return malloc_usable_size(block);
#endif
}

// The game may be about to read the error of its last system call.
class KeepError {
public:
    KeepError() : error_(errno) {}
    ~KeepError() { errno = error_; }

private:
    int error_;
};

// Whether the word at `address` can be read. It costs a system call.
bool isReadable(Word address) {
#if defined(__APPLE__)
    Word value;
    vm_size_t size;
    return vm_read_overwrite(mach_task_self(), address, kWord, word(&value), &size) == KERN_SUCCESS;
#else
    // The kernel reads the mask before it refuses the request, and no sandbox forbids this call.
    const int kNoSuchRequest = -1;
    const Word kMaskSize = 8;
    KeepError keepError;
    const Word mask = address - address % kMaskSize;
    return mask && syscall(SYS_rt_sigprocmask, kNoSuchRequest, mask, nullptr, kMaskSize) != 0 && errno == EINVAL;
#endif
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
