// ---- Stand-ins for glibc's functions, through which every way of ending is seen ----

#if defined(__GLIBC__)

// Earlier versions would need -ldl. AddressSanitizer gives each thread a signal stack itself.
#if __GLIBC_PREREQ(2, 34) && !defined(POOLPROOF_SANITIZED)
#define POOLPROOF_STARTS_THREADS
// Declared here, because a game may have a threads.h of its own.
extern "C" void poolproofCreateThread() __asm__("thrd_create");
#endif

namespace poolproof {
namespace {
namespace os {

// These end the game only while it has no handler for them.
const int kStopRequests[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
const int kFatalByDefault[] = {SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGIO, SIGPWR};

template <size_t N>
bool isAmong(const int (&signals)[N], int number) {
    for (int signal : signals) {
        if (number == signal) return true;
    }
    return false;
}

bool isWatchedAlways(int number) { return crashHandler && isAmong(kFatalSignals, number); }

bool isWatchedIfUnhandled(int number) {
    return crashHandler && (isAmong(kStopRequests, number) || isAmong(kFatalByDefault, number));
}

void onUnhandledSignal(int number, siginfo_t*, void* context) {
    noticeJump(word(__builtin_frame_address(0)));
    if (isAmong(kStopRequests, number)) {
        markLeaving(kAskedToStop, number);
    } else {
        Fault fault = {number, kNoAddress, 0, 0, 0};
        readRegisters(*static_cast<ucontext_t*>(context), fault);
        crashHandler(fault);
    }
    ssignal(number, SIG_DFL);
    raise(number);
}

// As `sigaction`, with the recorder's handler in the place of the default action.
int replaceDefault(int number, const struct sigaction* action, struct sigaction* earlier) {
    struct sigaction watching = {};
    watching.sa_sigaction = onUnhandledSignal;
    watching.sa_flags = SA_SIGINFO | SA_ONSTACK;
    const int result = __sigaction(number, action && action->sa_handler == SIG_DFL ? &watching : action, earlier);
    if (result == 0 && earlier && earlier->sa_sigaction == onUnhandledSignal) memset(earlier, 0, sizeof *earlier);
    return result;
}

void watchUnhandledSignals() {
    for (int number = 1; number < NSIG; ++number) {
        struct sigaction action = {};
        if (isWatchedIfUnhandled(number) && __sigaction(number, nullptr, &action) == 0) replaceDefault(number, &action, nullptr);
    }
}

int changeAction(int number, const struct sigaction* action, struct sigaction* earlier) {
    noticeJump();
    if (isWatchedIfUnhandled(number)) return replaceDefault(number, action, earlier);
    if (!isWatchedAlways(number)) return __sigaction(number, action, earlier);
    const struct sigaction before = gameActions[number];
    const int result = action ? installBefore(number, *action) : 0;
    if (earlier) *earlier = before;
    return result;
}

#if defined(POOLPROOF_STARTS_THREADS)

struct ThreadStart {
    void* (*run)(void*);
    void* argument;
};

void* runThread(void* memory) {
    const ThreadStart start = *static_cast<ThreadStart*>(memory);
    deallocate(memory, sizeof start);
    if (recording()) {
        InRecorder inRecorder;
        poolproof::prepareThread();
    } else {
        prepareThread();
    }
    void* result = start.run(start.argument);
    noticeJump();
    return result;
}

#endif

}  // namespace os
}  // namespace
}  // namespace poolproof

#define POOLPROOF_STAND_IN extern "C" __attribute__((weak, visibility("default")))

// A handler that the game installs later does not displace the recorder's, and the game sees only its own.
POOLPROOF_STAND_IN int sigaction(int number, const struct sigaction* action, struct sigaction* earlier) noexcept {
    return poolproof::os::changeAction(number, action, earlier);
}

POOLPROOF_STAND_IN sighandler_t signal(int number, sighandler_t handler) noexcept {
    using namespace poolproof::os;
    // `ssignal` is the library's other name for it.
    if (!isWatchedAlways(number) && !isWatchedIfUnhandled(number)) return ssignal(number, handler);
    struct sigaction action = {}, earlier = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    return changeAction(number, &action, &earlier) == 0 ? earlier.sa_handler : SIG_ERR;
}

POOLPROOF_STAND_IN void _exit(int status) {
    poolproof::onImmediateExit(status);
    for (;;) syscall(SYS_exit_group, status);
}

POOLPROOF_STAND_IN void _Exit(int status) noexcept { _exit(status); }

#if defined(POOLPROOF_STARTS_THREADS)

// A static program has no next library. It has the real function under this name, once `thrd_create` has fetched it.
extern "C" __attribute__((weak)) int __pthread_create(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*) noexcept;
__attribute__((used)) static const auto kPoolproofFetchesThreads = &poolproofCreateThread;

// Without a signal stack, a thread that overflows its own stack ends the game unseen.
POOLPROOF_STAND_IN int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*), void* argument) noexcept {
    using namespace poolproof::os;
    auto create = &__pthread_create;
    if (!create) create = reinterpret_cast<decltype(create)>(dlsym(RTLD_NEXT, "pthread_create"));
    void* start = hasSignalStackKey ? allocate(sizeof(ThreadStart)) : nullptr;
    if (!start) return create(thread, attributes, run, argument);
    *static_cast<ThreadStart*>(start) = ThreadStart{run, argument};
    const int error = create(thread, attributes, runThread, start);
    if (error) deallocate(start, sizeof(ThreadStart));
    return error;
}

#endif

#else

namespace poolproof {
namespace {
namespace os {

void watchUnhandledSignals() {}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
