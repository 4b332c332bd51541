// ---- Crashes on Linux, Android and Apple's systems ----

#if !defined(_WIN32)

#include <exception>

#if defined(__GLIBC__)
extern "C" int __sigaction(int, const struct sigaction*, struct sigaction*) noexcept;
#define POOLPROOF_SYSTEM_SIGACTION __sigaction
#else
#define POOLPROOF_SYSTEM_SIGACTION sigaction
#endif

namespace poolproof {
namespace {
namespace os {

const Word kNoAddress = ~Word(0);
const int kFatalSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
const size_t kSignalStackSize = 256 * 1024;
struct sigaction gameActions[NSIG];  // what would be installed without the recorder
uint64_t (*crashHandler)(const Fault&);
void (*recoveryHandler)(uint64_t crash);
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

void onSignal(int number, siginfo_t* info, void* context);

// The signal for which this thread has entered a handler of the game's, and not returned.
struct Handling {
    Word frame;  // of `onSignal`, or 0 if there is no such signal
    bool isOnSignalStack;
    uint64_t crash;
};
POOLPROOF_THREAD_LOCAL Handling handling;

bool isOnSignalStack() {
    stack_t stack = {};
    return sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}

// A probe of the processor leaves its handler by `siglongjmp`. That shows once the thread runs
// outside the handler's part of the stack, as it does at `frame`.
void noticeJump(Word frame) {
    if (!handling.frame) return;
    const bool isOnSameStack = isOnSignalStack() == handling.isOnSignalStack;
    if (isOnSameStack ? frame < handling.frame : !handling.isOnSignalStack) return;
    handling.frame = 0;
    recoveryHandler(handling.crash);
}

void noticeJump() { noticeJump(word(__builtin_frame_address(0))); }

// No probe aborts or goes through a null pointer, so a jump away from those only hides a crash.
bool mayBeProbe(const Fault& fault) {
    const Word kNullReach = 4 << 20;
    const bool isBadAccess = fault.signal == SIGSEGV || fault.signal == SIGBUS;
    return fault.signal != SIGABRT && !(isBadAccess && fault.address < kNullReach);
}

// Android's virtual machine answers for `sigaction`, and does not learn that the system's own
// handler has put the default action back.
bool isDefaultInKernel(int number) {
#if defined(__ANDROID__)
    const Word kMaskSize = 8;
    Word action[8] = {};  // the handler comes first
    return syscall(SYS_rt_sigaction, number, nullptr, action, kMaskSize) == 0 && action[0] == reinterpret_cast<Word>(SIG_DFL);
#else
    (void)number;
    return false;
#endif
}

// After `abort`, or with the default action put back, a handler that returns has mended nothing.
bool hasRecovered(int number) {
    struct sigaction now;
    POOLPROOF_SYSTEM_SIGACTION(number, nullptr, &now);
    return number != SIGABRT && now.sa_sigaction == onSignal && gameActions[number].sa_handler != SIG_DFL &&
           !isDefaultInKernel(number);
}

bool givesAddress(int number, const siginfo_t& info) {
#if defined(SI_KERNEL)
    if (info.si_code == SI_KERNEL) return false;  // a pointer so wild that the processor does not say it
#endif
    return number != SIGABRT && number != SIGSYS && info.si_code > 0;
}

void onSignal(int number, siginfo_t* info, void* context) {
    KeepError keepError;
    Fault fault = {number, givesAddress(number, *info) ? word(info->si_addr) : kNoAddress, 0, 0, 0};
    readRegisters(*static_cast<ucontext_t*>(context), fault);
    const Word frame = word(__builtin_frame_address(0));
    noticeJump(frame);
    const uint64_t crash = crashHandler(fault);

    const struct sigaction action = gameActions[number];
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        POOLPROOF_SYSTEM_SIGACTION(number, &action, nullptr);
        raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) gameActions[number].sa_handler = SIG_DFL;
    const Handling outer = handling;
    if (mayBeProbe(fault)) handling = Handling{frame, isOnSignalStack(), crash};
    if (action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else {
        action.sa_handler(number);
    }
    handling = outer;
    if (hasRecovered(number)) recoveryHandler(crash);
}

// Installs the recorder's handler, which runs first and then does as `action` says.
int installBefore(int number, const struct sigaction& action) {
    gameActions[number] = action;
    struct sigaction installed = action;
    if (action.sa_handler != SIG_IGN) {
        installed.sa_sigaction = onSignal;
        installed.sa_flags = (action.sa_flags & (SA_NODEFER | SA_RESTART)) | SA_SIGINFO | SA_ONSTACK;
    }
    return POOLPROOF_SYSTEM_SIGACTION(number, &installed, nullptr);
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

// `onRecovery` gets what `onCrash` gave, if the game goes on after a handler of its own.
void watchCrashes(uint64_t (*onCrash)(const Fault&), void (*onRecovery)(uint64_t)) {
    crashHandler = onCrash;
    recoveryHandler = onRecovery;
    hasSignalStackKey = pthread_key_create(&signalStackKey, dropSignalStack) == 0;
    for (int number : kFatalSignals) {
        struct sigaction earlier = {};
        POOLPROOF_SYSTEM_SIGACTION(number, nullptr, &earlier);
        installBefore(number, earlier);
    }
}

bool isDebugged() {
#if defined(__APPLE__)
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid()};
    kinfo_proc process = {};
    size_t size = sizeof process;
    return sysctl(name, 4, &process, &size, nullptr, 0) == 0 && (process.kp_proc.p_flag & P_TRACED);
#else
    char text[512] = {};
    const int status = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    const bool isRead = read(status, text, sizeof text - 1) > 0;
    close(status);
    return isRead && strstr(text, "TracerPid:") && !strstr(text, "TracerPid:\t0");
#endif
}

// A debugger gets a crash first, and a crash reporter that starts later takes the handler's place.
bool seesCrashes() {
    for (int number : kFatalSignals) {
        struct sigaction now = {};
        POOLPROOF_SYSTEM_SIGACTION(number, nullptr, &now);
        if (now.sa_sigaction != onSignal) return false;
    }
    return !isDebugged();
}

_Unwind_Reason_Code findTerminate(_Unwind_Context* context, void* isFound) {
    const Word function = _Unwind_GetRegionStart(context);
    const bool isIt = function == reinterpret_cast<Word>(&std::terminate) || function == reinterpret_cast<Word>(std::get_terminate());
    if (!function || !isIt) return _URC_NO_REASON;
    *static_cast<bool*>(isFound) = true;
    return _URC_END_OF_STACK;
}

// Whether `std::terminate` or its handler is on the stack.
bool isTerminating() {
    bool isFound = false;
    _Unwind_Backtrace(findTerminate, &isFound);
    return isFound;
}

void callAtExit(void (*function)()) { atexit(function); }

uint32_t processId() { return static_cast<uint32_t>(getpid()); }

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
