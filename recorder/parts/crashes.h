// ---- Endings: a crash, AddressSanitizer's report, and exit ----

#include <exception>

namespace poolproof {
namespace {

// Set while the recorder reads an object that the game handed it, which may be a wild pointer.
struct Touch {
    const Stack* stack;
    Word object;
    Use use;
};
POOLPROOF_THREAD_LOCAL const Touch* volatile touch;

void captureCrash(const Fault& fault, Stack& stack) {
    stack.clear(0);
    if (stackMethod == kNoStacks) return;
    Module module = {};
    if (os::findModule(fault.instruction, module)) {
        // The unwinder gets through `abort` and `assert`, which have no frame pointers.
        stack.flags = kStartsAtFault;
        os::unwind(fault.instruction, stack);
        if (stack.size == 0) stack.add(fault.instruction);
    } else if (fault.caller) {
        stack.add(os::plainAddress(fault.caller));
    }
    if (stack.size <= 1) walkFrames(fault.frame, stack);
}

// Crashes from which no handler has recovered.
std::atomic<int> openCrashes;

// This needs no lock and no room on the disk, so it works however the recording has ended.
void markCrash(const Fault& fault) {
    const bool isFirst = openCrashes++ == 0;
    if (trace.firstHeader) trace.firstHeader->childSignal = static_cast<uint8_t>(fault.signal);
    if (!trace.header || trace.header->ending == kStoppedAtUse) return;
    if (recording()) trace.header->ending = kSignal;
    if (!isFirst) return;
    trace.header->signal = static_cast<uint32_t>(fault.signal);
    trace.header->hasFaultAddress = fault.address != os::kNoAddress;
}

// A forked process may crash before it has used the engine.
void startForCrash() {
    if (state != kNotStarted || !trace.firstHeader || holdsLock) return;
    Locked locked;
    if (state == kNotStarted) state = continueAfterFork() ? kRecording : kIdle;
}

// Gives the position of the event, or 0 if there is none. The recording goes on, since the game's
// handler may recover.
uint64_t onCrash(const Fault& fault) {
    startForCrash();
    markCrash(fault);
    if (!recording() || holdsLock) return 0;  // under the lock, the tables may be half changed
    Stack stack;
    const Touch* touched = touch;
    touch = nullptr;
    if (touched) {
        stack = *touched->stack;
    } else {
        captureCrash(fault, stack);
    }
    Locked locked;
    const uint32_t stackId = idOf(stack);
    if (touched && hasDied(touched->object)) writeUse(touched->object, touched->use, stackId);
    nameNewcomers(0);
    const uint64_t position = trace.position;
    const Word address = fault.address == os::kNoAddress ? 0 : fault.address;
    writeEvent(kCrash, stackId, address, static_cast<uint32_t>(fault.signal), 0);
    return trace.position == position ? 0 : position;
}

// Virtual machines and collectors take such signals in their normal work.
void onRecovery(uint64_t position) {
    if (position && !holdsLock) {
        Locked locked;
        changeKind(position, kRecoveredCrash);
    }
    if (--openCrashes > 0) return;
    if (trace.firstHeader) trace.firstHeader->childSignal = 0;
    if (!trace.header) return;
    trace.header->signal = 0;
    if (trace.header->ending == kSignal) trace.header->ending = trace.header->reachedExit ? kExit : kNotKnown;
}

// The child of a `vfork` shares its parent's mapping.
bool ownsTrace() { return trace.header && trace.header->processId == os::processId(); }

// An app is killed and never exits. That can be told from a crash only while a crash would be seen.
// Call it after each frame.
void expectKill() {
    if (!trace.isOfApp || !trace.header) return;
    os::KeepError keepError;
    trace.header->leaving = os::seesCrashes() ? kKilledAsApp : 0;
}

// `exit` ends in `_exit`, by when a static program has given up its unwind tables.
bool isExiting;

// An exit from a handler of a signal or of `std::terminate` is not the game's own. The latter is
// recorded as the abort that it replaces.
bool exitsFromCrash() {
    os::noticeJump();
    if (openCrashes > 0) return true;
    // In a forked child the unwinder may wait for a lock for ever, so it needs a reason to run.
    if (!(ownsTrace() || std::current_exception()) || !os::isTerminating()) return false;
    const int kAbortInTrace = 6;
    const Site site = POOLPROOF_SITE(0);
    onCrash(Fault{kAbortInTrace, os::kNoAddress, site.caller, 0, 0});
    return true;
}

#if defined(__GLIBC__)

void markLeaving(Leaving how, int code) {
    if (!ownsTrace()) return;
    trace.header->leaving = static_cast<uint8_t>(how);
    trace.header->leavingCode = static_cast<uint8_t>(code);
}

void onImmediateExit(int status) {
    if (os::crashHandler && !isExiting && !exitsFromCrash()) markLeaving(kImmediateExit, status);
}

#endif

POOLPROOF_NOINLINE void snapshotAtExit() {
    static POOLPROOF_THREAD_LOCAL bool isTaken;
    if (isTaken || !recording() || holdsLock || openCrashes > 0 || !ownsTrace()) return;
    isTaken = true;
    InRecorder inRecorder;
    // The stack shows whether `main` has returned, after which its memory is only debris.
    const Site site = POOLPROOF_SITE(0);
    Stack stack;
    stack.clear(kNotAnEvent);
    if (stackMethod != kNoStacks && !trace.header->isForked) os::unwind(site.caller, stack);
    Locked locked;
    takeSnapshot(kAtExit, idOf(stack), 0);
}

// A static list that is destroyed drops its pointers, and its objects would then look lost.
#if defined(_WIN32) || defined(__ANDROID__)

// Here a thread's own variables may outlive the statics. But `exit` begins with the latest function
// that it was given, so it is given this one again and again.
void snapshotBeforeStaticsEnd() { os::callAtExit(snapshotAtExit); }

void stayAheadOfStatics() {
    const uint32_t kFrames = 30;
    static uint32_t nextFrame;
    if (frameCount < nextFrame) return;
    nextFrame = frameCount + (frameCount < kFrames ? 1 : kFrames);
    snapshotBeforeStaticsEnd();
}

#else

// `exit` destroys the thread's own variables before any static.
void snapshotBeforeStaticsEnd() {
    struct Watch {
        ~Watch() { snapshotAtExit(); }
    };
    static thread_local Watch watch;
    (void)watch;
}

void stayAheadOfStatics() {}

#endif

// The recording goes on, since static destructors may follow.
void onExit() {
    isExiting = true;
    if (holdsLock || exitsFromCrash() || !trace.header) return;
    snapshotAtExit();
    InRecorder inRecorder;
    Locked locked;
    trace.header->reachedExit = 1;
    if (recording()) nameNewcomers(0);
    if (recording()) stopGameIfDeadWereWritten();
    if (recording()) trace.header->ending = kExit;
}

#if defined(__ELF__)

// The last dead object that starts at or before `address` in `region`, or else the first after it.
Word deadObjectIn(Range region, Word address) {
    Word found = 0;
    for (Word place = region.start; place < region.end && place - region.start < (1 << 20); place += kWord) {
        if (found && place > address) break;
        if (hasDied(place)) found = place;
    }
    return found;
}

void onSanitizerReport(const char*) {
    if (openCrashes > 0) return;
    startForCrash();
    markCrash(Fault{SIGABRT, os::kNoAddress, 0, 0, 0});
    if (!recording() || holdsLock) return;
    const char* description = __asan_get_report_description();
    const bool isDelete = strstr(description, "double-free") != nullptr;
    void* address = __asan_get_report_address();
    void* start = nullptr;
    size_t size = 0;
    char name[1];
    __asan_locate_address(address, name, sizeof name, &start, &size);

    const Site site = {word(__asan_get_report_bp()), word(__asan_get_report_pc()), 0};
    Stack stack;
    capture(site, stack);
    Locked locked;
    const uint32_t stackId = idOf(stack);
    if (isDelete || strstr(description, "use-after")) {
        const Word object = deadObjectIn(Range{word(start), word(start) + size}, word(address));
        stopRecordingAtUse(object ? object : word(address), isDelete ? kDeleteUse : kMemoryAccess, stackId);
    } else {
        writeEvent(kCrash, stackId, word(address), SIGABRT, 0);
        endRecording(kSignal);
    }
}

void watchSanitizer() {
    if (sanitized()) __asan_set_error_report_callback(onSanitizerReport);
}

#else

void watchSanitizer() {}

#endif

}  // namespace
}  // namespace poolproof
