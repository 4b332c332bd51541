// ---- Starting: the settings, and the trace's header ----

#if !defined(POOLPROOF_HOOKS)
extern "C" void poolproofRealDelete(void*) __asm__("__real__ZdlPv");
#endif

namespace poolproof {
namespace {

void complain(const char* subject, const char* problem) {
    char line[1400];
    snprintf(line, sizeof line, "poolproof: %.1024s %s\n", subject, problem);
    os::say(line);
}

uint64_t megabytes(const char* variable, double standard) {
    const char* text = getenv(variable);
    double value = standard;
    if (text && *text) {
        char* end;
        value = strtod(text, &end);
        if (*end || !(value >= 0 && value <= 1e9)) {
            complain(variable, "is not a number of megabytes, and is ignored");
            value = standard;
        }
    }
    return static_cast<uint64_t>(value * 1024 * 1024) / 8 * 8;
}

Stacks chooseStacks() {
    const Stacks fastest = os::kHasFrameChain ? kFramePointers : kUnwinder;
    const char* text = getenv("POOLPROOF_STACKS");
    if (!text || !*text || strcmp(text, "frames") == 0) return fastest;
    if (strcmp(text, "unwind") == 0) return kUnwinder;
    if (strcmp(text, "none") == 0) return kNoStacks;
    complain("POOLPROOF_STACKS", "is not frames, unwind or none, and is ignored");
    return fastest;
}

#if defined(POOLPROOF_HOOKS)
bool deleteCallsFree() { return true; }
#else
// The C++ library's does. One that is linked in with the game may be the game's own.
bool deleteCallsFree() {
    Module module = {};
    if (!os::findModule(reinterpret_cast<Word>(&poolproofRealDelete), module)) return false;
    return strstr(module.path, "/libstdc++") || strstr(module.path, "/libc++");
}
#endif

bool openTrace(const char* path) {
    Header earlier = {};
    uint32_t keptAs = 0;
    const Opening opening = os::openFile(path, &earlier, sizeof earlier, keptAs);
    if (opening == kCannotOpen) complain(path, "cannot be written, so nothing is recorded");
    if (opening == kInUse) complain(path, "is being written by another process, so this one is recorded beside it");
    if (opening == kNotATrace) complain(path, "exists and is not a trace, so it is left alone and nothing is recorded");
    if (opening == kCannotOpen || opening == kNotATrace) return false;

    trace.position = sizeof(Header);
    if (!mapHeader()) {
        complain(path, "cannot be given any room, so nothing is recorded");
        return false;
    }
    memcpy(trace.header->magic, kMagic, kMagicSize);
    trace.header->version = 1;
    trace.header->engineVersion = POOLPROOF_VERSION;
    trace.header->family = POOLPROOF_FAMILY;
    trace.header->processId = os::processId();
    trace.header->wayIn = kWayIn;
    trace.header->stacks = static_cast<uint8_t>(stackMethod);
    if (earlier.signal || earlier.childSignal || earlier.ending == kStoppedAtUse) trace.header->earlierCrash = keptAs;
    return true;
}

bool startRecording() {
    const char* path = getenv("POOLPROOF_TRACE");
    if (!path || !*path) return false;
    stackMethod = chooseStacks();
    trace.limit = megabytes("POOLPROOF_LIMIT_MB", 8192);
    keepBudget = megabytes("POOLPROOF_KEEP_MB", 64);
    if (!openTrace(path)) return false;
    os::watchThreads(forgetThread);
    os::watchForks(beforeFork, afterFork, afterForkInChild);
    os::watchCrashes(onCrash, onRecovery);
    os::watchUnhandledSignals();
    watchSanitizer();
    os::callAtExit(onExit);
    setTraps();
    blocksAreMallocs = deleteCallsFree();
    return true;
}

void start() {
    os::KeepError keepError;
    {
        Locked locked;
        if (state != kNotStarted) return;
        const bool hasStarted = trace.firstHeader ? continueAfterFork() : startRecording();
        state = hasStarted ? kRecording : kIdle;
    }
    if (!recording() || threadIsPrepared) return;
    InRecorder inRecorder;
    prepareThread();
    snapshotBeforeStaticsEnd();
}

// An earlier event starts the recorder too. This is for a game in which none ever arrives: its
// empty trace lets `poolproof blame` say what is wrong with the build.
struct Starter {
    Starter() { start(); }
} starter;

}  // namespace
}  // namespace poolproof
