// ---- Crashes and the exit on Windows ----

#if defined(_WIN32)

#include <exception>

#if defined(_MSC_VER)
#include <corecrt_startup.h>
#endif

namespace poolproof {
namespace {
namespace os {

const Word kNoAddress = ~Word(0);
uint64_t (*crashHandler)(const Fault&);
LPTOP_LEVEL_EXCEPTION_FILTER earlierFilter;
void (*earlierAbortHandler)(int);

LONG WINAPI onException(EXCEPTION_POINTERS* pointers) {
    const EXCEPTION_RECORD& exception = *pointers->ExceptionRecord;
    Fault fault = {SIGSEGV, kNoAddress, word(exception.ExceptionAddress), 0, 0};
    if (exception.ExceptionCode == EXCEPTION_ACCESS_VIOLATION) fault.address = exception.ExceptionInformation[1];
#if defined(_M_X64)
    if (fault.address == fault.instruction) fault.caller = load(pointers->ContextRecord->Rsp);
#elif defined(_M_IX86)
    fault.frame = pointers->ContextRecord->Ebp;
    if (fault.address == fault.instruction) fault.caller = load(pointers->ContextRecord->Esp);
#endif
    crashHandler(fault);
    return earlierFilter ? earlierFilter(pointers) : EXCEPTION_CONTINUE_SEARCH;
}

void onAbort(int number) {
    const Site site = POOLPROOF_SITE(0);
    const int kAbortInTrace = 6;
    crashHandler(Fault{kAbortInTrace, kNoAddress, site.caller, 0, 0});
    if (earlierAbortHandler != SIG_DFL && earlierAbortHandler != SIG_IGN) earlierAbortHandler(number);
}

// Windows ends a program that has ruined its heap or its stack without calling any handler.
bool seesCrashes() { return false; }

void prepareThread() {}
void noticeJump() {}
bool isTerminating() { return static_cast<bool>(std::current_exception()); }
uint32_t processId() { return GetCurrentProcessId(); }

// A DLL's own `atexit` waits until it is unloaded, by when Windows has killed the other threads.
void callAtExit(void (*function)()) {
#if defined(_MSC_VER)
    _crt_atexit(function);
#else
    atexit(function);
#endif
}

void watchCrashes(uint64_t (*handler)(const Fault&), void (*)(uint64_t)) {
    crashHandler = handler;
    earlierFilter = SetUnhandledExceptionFilter(onException);
    earlierAbortHandler = signal(SIGABRT, onAbort);
}

}  // namespace os
}  // namespace
}  // namespace poolproof

#endif
