// ---- Starting: the settings, and the trace's header ----

#if !defined(POOLPROOF_HOOKS)
extern "C" void poolproofRealDelete(void*) __asm__("__real__ZdlPv");
#endif

namespace poolproof {
namespace {

void tell(const char* subject, const char* news) {
    char line[1400];
    snprintf(line, sizeof line, "poolproof: %.1024s %s\n", subject, news);
    os::say(line);
}

uint64_t megabytes(const char* variable, double standard) {
    const char* text = getenv(variable);
    double value = standard;
    if (text && *text) {
        char* end;
        value = strtod(text, &end);
        if (*end || !(value >= 0 && value <= 1e9)) {
            tell(variable, "is not a number of megabytes, and is ignored");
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
    tell("POOLPROOF_STACKS", "is not frames, unwind or none, and is ignored");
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

// Opens the file, and gives it the header and any records that have waited in memory.
bool moveToFile(const char* path) {
    Header earlier = {};
    uint32_t keptAs = 0;
    const Opening opening = os::openFile(path, &earlier, sizeof earlier, keptAs);
    if (opening == kCannotOpen) tell(path, "cannot be written, so nothing is recorded");
    if (opening == kInUse) tell(path, "is being written by another process, so this one is recorded beside it");
    if (opening == kNotATrace) tell(path, "exists and is not a trace, so it is left alone and nothing is recorded");
    if (opening == kCannotOpen || opening == kNotATrace) return false;

    const Trace waiting = trace;
    const size_t length = static_cast<size_t>(trace.position);
    char* whole = mapHeader(0) ? static_cast<char*>(os::mapFile(0, length)) : nullptr;
    if (!whole) {
        trace = waiting;
        tell(path, "cannot be given any room, so nothing is recorded");
        return false;
    }
    if (waiting.view) {
        memcpy(whole, waiting.view, length);
        os::deallocate(waiting.view, static_cast<size_t>(waiting.size));
    }
    os::unmapFile(whole, length);
    trace.view = nullptr;
    trace.isInMemory = false;
    *trace.header = *waiting.header;
    if (earlier.signal || earlier.childSignal || earlier.ending == kStoppedAtUse) trace.header->earlierCrash = keptAs;
    keepBudget = megabytes("POOLPROOF_KEEP_MB", 64);  // until now, to stop the game would have lost the trace
    return true;
}

// Without a path, the records wait in memory.
bool startRecording(const char* path) {
    static Header header;
    stackMethod = chooseStacks();
    memcpy(header.magic, kMagic, kMagicSize);
    header.version = 1;
    header.engineVersion = POOLPROOF_VERSION;
    header.family = POOLPROOF_FAMILY;
    header.processId = os::processId();
    header.wayIn = kWayIn;
    header.stacks = static_cast<uint8_t>(stackMethod);
    trace.header = &header;
    trace.position = sizeof header;
    trace.limit = megabytes("POOLPROOF_LIMIT_MB", 8192);
    trace.isInMemory = true;
    if (path && !moveToFile(path)) return false;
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

void prepareFirstThread() {
    if (!recording() || threadIsPrepared) return;
    InRecorder inRecorder;
    prepareThread();
    snapshotBeforeStaticsEnd();
}

void start() {
    os::KeepError keepError;
    {
        Locked locked;
        if (state != kNotStarted) return;
        const char* path = os::pathInVariable();
        const bool hasStarted = trace.firstHeader ? continueAfterFork() : path && *path && startRecording(path);
        state = hasStarted ? kRecording : kIdle;
    }
    prepareFirstThread();
}

// An earlier event starts the recorder too. This is for a game in which none ever arrives: its
// empty trace lets `poolproof blame` say what is wrong with the build.
struct Starter {
    Starter() {
        if (os::pathInVariable()) start();
    }
} starter;

}  // namespace

// -- What poolproof.h calls

POOLPROOF_EXPORTED void recordInMemory() {
    if (os::pathInVariable()) start();
    os::KeepError keepError;
    {
        Locked locked;
        if (trace.position) return;  // a recording has been started already
        if (startRecording(nullptr)) state = kRecording;
    }
    prepareFirstThread();
}

POOLPROOF_EXPORTED void recordInFolder(const char* folder) {
    recordInMemory();
    os::KeepError keepError;
    InRecorder inRecorder;
    Locked locked;
    if (!recording() || !trace.isInMemory) return;
    const size_t length = strlen(folder);
    const bool needsSlash = length > 0 && !strchr("/\\", folder[length - 1]);
    char path[4096];
    snprintf(path, sizeof path, "%s%spoolproof.trace", folder, needsSlash ? "/" : "");
    if (!moveToFile(path)) {
        state = kIdle;
        return;
    }
    trace.isOfApp = true;
    expectKill();
    tell(path, "is being recorded");
    if (!trace.header->earlierCrash) return;
    snprintf(path + strlen(path), sizeof path - strlen(path), ".%u", trace.header->earlierCrash);
    tell(path, "is the trace of the last run, which crashed");
}

}  // namespace poolproof
