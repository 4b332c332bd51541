// ---- Crashes on Linux, Android and Apple's systems ----

#if !defined(_WIN32)

namespace poolproof {
namespace {
namespace os {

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
