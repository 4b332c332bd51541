// ---- Crashes on Linux, Android and Apple's systems ----

#if !defined(_WIN32)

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

// After `abort`, or with the default action put back, a handler that returns has mended nothing.
bool hasRecovered(int number) {
    struct sigaction now;
    POOLPROOF_SYSTEM_SIGACTION(number, nullptr, &now);
    return number != SIGABRT && now.sa_sigaction == onSignal && gameActions[number].sa_handler != SIG_DFL;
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
    const uint64_t crash = crashHandler(fault);

    const struct sigaction action = gameActions[number];
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        POOLPROOF_SYSTEM_SIGACTION(number, &action, nullptr);
        raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) gameActions[number].sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else {
        action.sa_handler(number);
    }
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

// `onRecovery` gets what `onCrash` gave, if a handler of the game's mends the fault and returns.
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

inline bool isWatched(int number) {
    for (int fatal : kFatalSignals) {
        if (number == fatal) return crashHandler != nullptr;
    }
    return false;
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#if defined(__GLIBC__)

// These stand in for the C library's, so that a handler which the game installs later does not
// displace the recorder's. The game sees only its own handlers.

extern "C" __attribute__((weak, visibility("default"))) int sigaction(int number, const struct sigaction* action,
                                                                      struct sigaction* earlier) noexcept {
    using namespace poolproof::os;
    if (!isWatched(number)) return __sigaction(number, action, earlier);
    const struct sigaction before = gameActions[number];
    const int result = action ? installBefore(number, *action) : 0;
    if (earlier) *earlier = before;
    return result;
}

extern "C" __attribute__((weak, visibility("default"))) sighandler_t signal(int number, sighandler_t handler) noexcept {
    using namespace poolproof::os;
    if (!isWatched(number)) return ssignal(number, handler);  // the library's other name for it
    const sighandler_t before = gameActions[number].sa_handler;
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    return installBefore(number, action) == 0 ? before : SIG_ERR;
}

#endif

#endif
