// ---- The system: Linux, Android and Apple's ----

#if !defined(_WIN32)

#include <dlfcn.h>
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
#include <mach-o/loader.h>
#include <mach/mach.h>
#include <malloc/malloc.h>
#include <sys/sysctl.h>
#include <sys/ucontext.h>
#include <syslog.h>
#else
#include <link.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <ucontext.h>
#endif
#if defined(__ANDROID__)
#include <android/log.h>
#endif

#define POOLPROOF_CALLBACK

#if defined(__ANDROID__)
#define POOLPROOF_BEFORE_ANDROID(level) (__ANDROID_API__ < level)
#else
#define POOLPROOF_BEFORE_ANDROID(level) 0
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
    // An app's standard error goes nowhere.
#if defined(__ANDROID__)
    __android_log_write(ANDROID_LOG_WARN, "poolproof", text);
#elif defined(__APPLE__)
    syslog(LOG_WARNING, "%s", text);
#endif
}

// 0 if it is not known.
size_t sizeOfBlock(void* block) {
#if defined(__APPLE__)
    return malloc_size(block);
#elif POOLPROOF_BEFORE_ANDROID(17)
    (void)block;
    return 0;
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

// -- Threads

pthread_key_t endKey;
bool hasEndKey;

void watchThreads(void (*atEnd)(void*)) { hasEndKey = pthread_key_create(&endKey, atEnd) == 0; }

bool callAtEndOfThread(Word argument) {
    return hasEndKey && argument && pthread_setspecific(endKey, reinterpret_cast<void*>(argument)) == 0;
}

// Sets a flag of this thread's, and gives what it was.
bool markThread(bool isMarked) {
#if defined(__ANDROID__)
    // Android may emulate `__thread`, and call `malloc` to do so.
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_key_t markKey;
    static bool hasKey;
    pthread_once(&once, [] { hasKey = pthread_key_create(&markKey, nullptr) == 0; });
    if (!hasKey) return true;
    const bool wasMarked = pthread_getspecific(markKey) != nullptr;
    pthread_setspecific(markKey, isMarked ? &markKey : nullptr);
#else
    static POOLPROOF_THREAD_LOCAL bool mark;
    const bool wasMarked = mark;
    mark = isMarked;
#endif
    return wasMarked;
}

// -- Memory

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
