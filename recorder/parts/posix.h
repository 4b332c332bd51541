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
#include <malloc/malloc.h>
#include <sys/ucontext.h>
#else
#include <link.h>
#include <malloc.h>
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
void forget(const char* variable) { unsetenv(variable); }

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

// -- The trace file

int file;
struct stat fileAsOpened;

Opening claimFile() {
    if (fstat(file, &fileAsOpened) != 0 || !S_ISREG(fileAsOpened.st_mode)) return kNotATrace;
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return kInUse;
    char magic[kMagicSize] = {};
    ssize_t size = pread(file, magic, kMagicSize, 0);
    if (size != 0 && memcmp(magic, kMagic, kMagicSize) != 0) return kNotATrace;
    return ftruncate(file, 0) == 0 ? kOpened : kCannotOpen;
}

Opening openFile(const char* path) {
    int first = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (first < 0) return kCannotOpen;
    // If a standard stream is closed, what the game prints must not land in the trace.
    file = fcntl(first, F_DUPFD_CLOEXEC, 3);
    close(first);
    Opening opening = file < 0 ? kCannotOpen : claimFile();
    if (opening != kOpened) close(file);
    return opening;
}

// Takes the disk space now, because a write to a mapping that finds none raises SIGBUS.
bool growFile(uint64_t from, uint64_t to) {
    struct rlimit limit;  // passing it would raise SIGXFSZ
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && to > limit.rlim_cur) return false;
    struct stat now;  // the game may have closed the descriptor and opened something else
    if (fstat(file, &now) != 0 || now.st_ino != fileAsOpened.st_ino || now.st_dev != fileAsOpened.st_dev) return false;
#if defined(__linux__)
    int error;
    do error = posix_fallocate(file, static_cast<off_t>(from), static_cast<off_t>(to - from));
    while (error == EINTR);
    if (error != EOPNOTSUPP) return error == 0;
#endif
    static const char zeros[4096] = {};
    while (from < to) {
        size_t size = to - from < sizeof zeros ? static_cast<size_t>(to - from) : sizeof zeros;
        ssize_t written = pwrite(file, zeros, size, static_cast<off_t>(from));
        if (written <= 0) return false;
        from += static_cast<uint64_t>(written);
    }
    return true;
}

void* mapFile(uint64_t offset, size_t size) {
    void* view = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
    if (view == MAP_FAILED) return nullptr;
#if defined(MADV_POPULATE_WRITE)
    madvise(view, size, MADV_POPULATE_WRITE);  // cheaper than a fault for each page
#endif
    return view;
}

void unmapFile(void* view, size_t size) { munmap(view, size); }

void (*forkHandler)();

void inForkedChild() {
    close(file);  // or the child would hold the lock on it
    file = -1;
    forkHandler();
}

void watchForks(void (*handler)()) {
    forkHandler = handler;
    pthread_atfork(nullptr, nullptr, inForkedChild);
}

// -- Modules

#if defined(__APPLE__)

bool findModule(Word address, Module& module) {
    Dl_info info;
    if (!dladdr(reinterpret_cast<void*>(address), &info)) return false;
    const mach_header_64* header = static_cast<const mach_header_64*>(info.dli_fbase);
    if (header->magic != MH_MAGIC_64) return false;
    snprintf(module.path, sizeof module.path, "%s", info.dli_fname);
    Word next = word(header + 1);
    for (uint32_t i = 0; i < header->ncmds; ++i) {
        const load_command* command = reinterpret_cast<const load_command*>(next);
        next += command->cmdsize;
        if (command->cmd == LC_UUID) {
            module.buildIdSize = 16;
            memcpy(module.buildId, reinterpret_cast<const uuid_command*>(command)->uuid, 16);
        }
        if (command->cmd != LC_SEGMENT_64) continue;
        const segment_command_64* segment = reinterpret_cast<const segment_command_64*>(command);
        if (strcmp(segment->segname, SEG_TEXT) == 0) {
            module.bias = word(header) - segment->vmaddr;
            module.whole = Range{word(header), word(header) + static_cast<Word>(segment->vmsize)};
        }
        Word start = module.bias + segment->vmaddr;
        Range range = {start, start + static_cast<Word>(segment->vmsize)};
        if ((segment->initprot & VM_PROT_READ) && range.holds(address)) module.segment = range;
    }
    return module.segment.holds(address);
}

#else

void readBuildId(Range notes, Module& module) {
    const uint32_t kBuildIdNote = 3;
    while (notes.start + sizeof(ElfW(Nhdr)) <= notes.end) {
        const ElfW(Nhdr)* note = reinterpret_cast<const ElfW(Nhdr)*>(notes.start);
        const char* name = reinterpret_cast<const char*>(note + 1);
        const char* content = name + ((note->n_namesz + 3) & ~3u);
        notes.start = word(content) + ((note->n_descsz + 3) & ~3u);
        if (notes.start > notes.end || note->n_type != kBuildIdNote || note->n_namesz != 4) continue;
        if (memcmp(name, "GNU", 4) != 0 || note->n_descsz > sizeof module.buildId) continue;
        module.buildIdSize = note->n_descsz;
        memcpy(module.buildId, content, note->n_descsz);
    }
}

struct ModuleSearch {
    Word address;
    Module* module;
};

Range rangeOf(const dl_phdr_info* info, int header) {
    Word start = info->dlpi_addr + info->dlpi_phdr[header].p_vaddr;
    return Range{start, start + info->dlpi_phdr[header].p_memsz};
}

int visitModule(dl_phdr_info* info, size_t, void* data) {
    const ModuleSearch& search = *static_cast<ModuleSearch*>(data);
    Module& module = *search.module;
    module.whole = Range{~Word(0), 0};
    for (int i = 0; i < info->dlpi_phnum; ++i) {
        if (info->dlpi_phdr[i].p_type != PT_LOAD) continue;
        Range range = rangeOf(info, i);
        if (range.start < module.whole.start) module.whole.start = range.start;
        if (range.end > module.whole.end) module.whole.end = range.end;
        if ((info->dlpi_phdr[i].p_flags & PF_R) && range.holds(search.address)) module.segment = range;
    }
    if (!module.segment.holds(search.address)) return 0;
    module.bias = info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; ++i) {
        if (info->dlpi_phdr[i].p_type == PT_NOTE) readBuildId(rangeOf(info, i), module);
    }
    // The program itself has no name here, and a library's may be relative.
    const char* name = info->dlpi_name && *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    char resolved[4096];
    const char* path = realpath(name, resolved) ? resolved : name;
    memcpy(module.path, path, strnlen(path, sizeof module.path - 1));
    return 1;
}

bool findModule(Word address, Module& module) {
    ModuleSearch search = {address, &module};
    return dl_iterate_phdr(visitModule, &search) != 0;
}

#endif

// -- Stacks

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
const bool kHasFrameChain = true;
#else
const bool kHasFrameChain = false;
#endif

// Without the signature that pointer authentication puts in a return address.
Word plainAddress(Word address) {
#if defined(__aarch64__)
    __asm__("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(address) : : "x30");
#endif
    return address;
}

Range stackOfThread() {
#if defined(__APPLE__)
    Word top = word(pthread_get_stackaddr_np(pthread_self()));
    return Range{top - pthread_get_stacksize_np(pthread_self()), top};
#else
    pthread_attr_t attributes;
    void* bottom = nullptr;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return Range{word(bottom), word(bottom) + size};
#endif
}

struct Unwinding {
    Word first;
    bool met;
    Stack* stack;
};

_Unwind_Reason_Code visitFrame(_Unwind_Context* context, void* data) {
    Unwinding& unwinding = *static_cast<Unwinding*>(data);
    Word address = plainAddress(_Unwind_GetIP(context));
    if ((address | 1) == (unwinding.first | 1)) unwinding.met = true;  // Thumb code sets the low bit
    if (!unwinding.met) return _URC_NO_REASON;
    return address && unwinding.stack->add(address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The frames from the address `first` outwards; none if it is not met.
void unwind(Word first, Stack& stack) {
    Unwinding unwinding = {plainAddress(first), false, &stack};
    _Unwind_Backtrace(visitFrame, &unwinding);
}

// -- Crashes

const int kFatalSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
const size_t kSignalStackSize = 256 * 1024;
struct sigaction earlierActions[NSIG];
void (*crashHandler)(const Fault&);
pthread_key_t signalStackKey;
bool hasSignalStackKey;

void readRegisters(const ucontext_t& context, Fault& fault) {
#if defined(__APPLE__) && defined(__aarch64__)
    fault.instruction = __darwin_arm_thread_state64_get_pc(context.uc_mcontext->__ss);
    fault.frame = __darwin_arm_thread_state64_get_fp(context.uc_mcontext->__ss);
    fault.caller = __darwin_arm_thread_state64_get_lr(context.uc_mcontext->__ss);
#elif defined(__APPLE__) && defined(__x86_64__)
    fault.instruction = context.uc_mcontext->__ss.__rip;
    fault.frame = context.uc_mcontext->__ss.__rbp;
#elif defined(__x86_64__)
    fault.instruction = static_cast<Word>(context.uc_mcontext.gregs[REG_RIP]);
    fault.frame = static_cast<Word>(context.uc_mcontext.gregs[REG_RBP]);
    // Only after a wild call, since the stack pointer is itself wild after an overflow.
    if (fault.address == fault.instruction || fault.instruction >> 47) {
        fault.caller = load(static_cast<Word>(context.uc_mcontext.gregs[REG_RSP]));
    }
#elif defined(__i386__)
    fault.instruction = static_cast<Word>(context.uc_mcontext.gregs[REG_EIP]);
    fault.frame = static_cast<Word>(context.uc_mcontext.gregs[REG_EBP]);
#elif defined(__aarch64__)
    fault.instruction = context.uc_mcontext.pc;
    fault.frame = context.uc_mcontext.regs[29];
    fault.caller = context.uc_mcontext.regs[30];
#elif defined(__arm__)
    fault.instruction = context.uc_mcontext.arm_pc;
    fault.caller = context.uc_mcontext.arm_lr;
#else
    (void)context;
    (void)fault;
#endif
}

void onSignal(int number, siginfo_t* info, void* context) {
    KeepError keepError;
    Fault fault = {number, 0, 0, 0, 0};
    if (number != SIGABRT && info->si_code > 0) fault.address = word(info->si_addr);
    readRegisters(*static_cast<ucontext_t*>(context), fault);
    crashHandler(fault);

    const struct sigaction& earlier = earlierActions[number];
    if (earlier.sa_handler == SIG_DFL) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    if (earlier.sa_flags & SA_RESETHAND) signal(number, SIG_DFL);
    if (earlier.sa_flags & SA_SIGINFO) {
        earlier.sa_sigaction(number, info, context);
    } else {
        earlier.sa_handler(number);
    }
}

void dropSignalStack(void* memory) {
    stack_t current = {};
    if (sigaltstack(nullptr, &current) == 0 && current.ss_sp == memory) {
        current.ss_flags = SS_DISABLE;
        if (sigaltstack(&current, nullptr) != 0) return;
    }
    deallocate(memory, kSignalStackSize);
}

// Gives the thread a stack on which a stack overflow can be recorded.
void prepareThread() {
    stack_t stack = {};
    if (!hasSignalStackKey || sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return;
    stack.ss_sp = allocate(kSignalStackSize);
    stack.ss_size = kSignalStackSize;
    stack.ss_flags = 0;
    if (!stack.ss_sp) return;
    sigaltstack(&stack, nullptr);
    pthread_setspecific(signalStackKey, stack.ss_sp);
}

void watchCrashes(void (*handler)(const Fault&)) {
    crashHandler = handler;
    hasSignalStackKey = pthread_key_create(&signalStackKey, dropSignalStack) == 0;
    struct sigaction action = {};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int number : kFatalSignals) {
        sigaction(number, nullptr, &earlierActions[number]);
        if (earlierActions[number].sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
    }
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
