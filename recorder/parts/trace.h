// ---- The trace: its header and records, as docs/trace-format.md in poolproof gives them ----
// Everything here needs the lock.

namespace poolproof {
namespace {

enum Record {
    kModuleRecord = 1, kStackRecord, kClassRecord,
    kSnapshotRecord = 7, kPlacesRecord, kPointersRecord, kStaticRecord,
    kMade = 16, kRetain, kRelease, kAutorelease, kDestroyed, kPoolPushed, kPoolClosed,
    kDrainBegan, kDrainEnded, kDeadUsed, kCrash, kShutdown, kNamed, kRecoveredCrash
};
enum Use { kVirtualCall, kRetainUse, kReleaseUse, kAutoreleaseUse, kDeleteUse, kMemoryAccess, kWriteUse };
enum Stacks { kNoStacks, kFramePointers, kUnwinder };
enum Ending { kNotKnown, kExit, kSizeLimit, kDiskFull, kStoppedAtUse, kSignal };
enum Leaving { kImmediateExit = 1, kAskedToStop, kKilledAsApp = 4 };

struct Header {
    char magic[kMagicSize];
    uint32_t version, engineVersion;
    uint8_t family, wayIn, stacks, ending;
    uint32_t signal, deadLetGo;
    uint8_t hasSymbols, reachedExit, isForked, childSignal, hasFaultAddress;
    uint8_t commandEnd;  // `poolproof record` fills in this and `commandCode`
    uint8_t leaving, leavingCode;
    uint32_t commandCode, earlierCrash, processId;
    uint8_t placeOfSymbols[16];
};
static_assert(sizeof(Header) == 64, "the format fixes the header's size");

enum State { kNotStarted, kIdle, kRecording };
std::atomic<int> state;

// Relaxed is enough, since whoever goes on to write takes the lock and asks again.
bool recording() { return state.load(std::memory_order_relaxed) == kRecording; }

struct Trace {
    Header* header;       // it stays mapped after the recording has ended, for how the game ends
    Header* firstHeader;  // in a forked process, that of the process which began the trace
    char* view;  // of the file from `viewStart` to `size`
    uint64_t viewStart, position, size, limit;
    uint16_t threads;
    bool isInMemory;  // until POOLPROOF_START names a folder
    bool isOfApp;     // it has done so
} trace;

const uint64_t kViewAlignment = 64 * 1024;

void endRecording(Ending ending) {
    if (!recording()) return;
    trace.header->ending = static_cast<uint8_t>(ending);
    state = kIdle;
    if (ending == kDiskFull) os::say("poolproof: the trace cannot grow, so the recording ends here and the game goes on\n");
    if (ending == kSizeLimit) os::say("poolproof: the trace is at its limit (POOLPROOF_LIMIT_MB), so the recording ends here and the game goes on\n");
}

void endForLackOfMemory() {
    if (!recording()) return;
    trace.header->ending = kSizeLimit;
    state = kIdle;
    os::say("poolproof: memory has run out, so the recording ends here\n");
}

// Makes room for `trace.position` bytes in a file that has `size`, and maps its header.
bool mapHeader(uint64_t size) {
    trace.size = trace.position + 8;
    trace.header = os::growFile(size, trace.size) ? static_cast<Header*>(os::mapFile(0, sizeof(Header))) : nullptr;
    return trace.header != nullptr;
}

bool extendInMemory(uint64_t needed) {
    const uint64_t kMost = 64 << 20;
    const size_t size = static_cast<size_t>(2 * needed < kMost ? 2 * needed : kMost);
    char* view = needed <= kMost ? static_cast<char*>(os::allocate(size)) : nullptr;
    if (!view) {
        state = kIdle;
        os::say("poolproof: the game has not reached its POOLPROOF_START, so nothing is recorded\n");
        return false;
    }
    if (trace.view) {
        memcpy(view, trace.view, static_cast<size_t>(trace.position));
        os::deallocate(trace.view, static_cast<size_t>(trace.size));
    }
    trace.view = view;
    trace.size = size;
    return true;
}

// Makes the file and its view reach `needed` bytes, or ends the recording.
bool extendTrace(uint64_t needed) {
    const uint64_t kStep = 256 * 1024;
    if (needed > trace.limit) {
        endRecording(kSizeLimit);
        return false;
    }
    os::KeepError keepError;
    if (trace.isInMemory) return extendInMemory(needed);
    uint64_t start = trace.position - trace.position % kViewAlignment;
    // Smaller steps use up what is left of a disk.
    for (uint64_t step = kStep; step >= 4096; step /= 8) {
        uint64_t size = needed + step < trace.limit ? needed + step : trace.limit;
        size -= size % 8;
        if (!os::growFile(trace.size, size)) continue;
        void* view = os::mapFile(start, static_cast<size_t>(size - start));
        if (!view) break;
        if (trace.view) os::unmapFile(trace.view, static_cast<size_t>(trace.size - trace.viewStart));
        trace.view = static_cast<char*>(view);
        trace.viewStart = start;
        trace.size = size;
        return true;
    }
    endRecording(kDiskFull);
    return false;
}

// Room for a record, already zeroed; null once the recording has ended.
char* reserve(size_t length) {
    if (!recording()) return nullptr;
    uint64_t needed = trace.position + length + 8;  // a head of 0 always follows
    if (needed > trace.size && !extendTrace(needed)) return nullptr;
    return trace.view + (trace.position - trace.viewStart);
}

// The head goes last, so that a killed game leaves no half of a record.
void commit(char* record, Record kind, size_t length) {
    std::atomic_signal_fence(std::memory_order_release);
    *reinterpret_cast<volatile uint32_t*>(record) = static_cast<uint32_t>(length << 8 | kind);
    trace.position += length;
}

struct Bytes {
    const void* start;
    size_t size;
};

template <size_t N>
void writeRecord(Record kind, const Bytes (&fields)[N]) {
    size_t length = 4;
    for (const Bytes& field : fields) length += field.size;
    length = (length + 7) / 8 * 8;
    char* record = reserve(length);
    if (!record) return;
    char* next = record + 4;
    for (const Bytes& field : fields) {
        memcpy(next, field.start, field.size);
        next += field.size;
    }
    commit(record, kind, length);
}

POOLPROOF_THREAD_LOCAL uint16_t threadNumber;

void writeEvent(Record kind, uint32_t stack, Word address, uint32_t count, uint16_t classId) {
    struct Event {
        uint32_t head, stack;
        uint64_t address;
        uint32_t count;
        uint16_t classId, thread;
    };
    char* record = reserve(sizeof(Event));
    if (!record) return;
    if (!threadNumber) threadNumber = trace.threads < 0xFFFF ? ++trace.threads : trace.threads;
    Event* event = reinterpret_cast<Event*>(record);
    event->stack = stack;
    event->address = address;
    event->count = count;
    event->classId = classId;
    event->thread = threadNumber;
    commit(record, kind, sizeof(Event));
}

void changeKind(uint64_t position, Record kind) {
    if (!trace.header) return;
    if (trace.isInMemory) {
        trace.view[position] = static_cast<char>(kind);
        return;
    }
    const size_t within = position % kViewAlignment;
    char* view = static_cast<char*>(os::mapFile(position - within, within + 1));
    if (!view) return;
    view[within] = static_cast<char>(kind);
    os::unmapFile(view, within + 1);
}

// -- Forks. A child that goes on to use the engine gets a copy of the trace, and continues that.

Header headerAtFork;
POOLPROOF_THREAD_LOCAL bool lockedForFork;

// The child must not inherit tables that another thread has half changed.
void beforeFork() {
    lockedForFork = !holdsLock;
    if (lockedForFork) lock();
    if (trace.header) headerAtFork = *trace.header;
}

void afterFork() {
    if (lockedForFork) unlock();
}

void afterForkInChild() {
    if (!trace.firstHeader) trace.firstHeader = trace.header;
    trace.header = nullptr;
    if (recording()) state = lockedForFork && !trace.isInMemory ? kNotStarted : kIdle;
    afterFork();
}

bool continueAfterFork() {
    if (trace.view) os::unmapFile(trace.view, static_cast<size_t>(trace.size - trace.viewStart));
    trace.view = nullptr;
    if (!os::continueInCopy(trace.position) || !mapHeader(trace.position)) {
        os::say("poolproof: the trace cannot be copied, so this forked process is not recorded\n");
        return false;
    }
    *trace.header = headerAtFork;
    trace.header->isForked = 1;
    trace.header->processId = os::processId();
    trace.header->childSignal = 0;
    return true;
}

}  // namespace
}  // namespace poolproof
