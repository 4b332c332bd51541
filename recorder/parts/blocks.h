// ---- Blocks: the heap memory of the game and the engine, and where each was allocated ----

namespace poolproof {
namespace {

struct Allocation {
    uint32_t size, origin, serial;
    uint32_t object;  // 1 + the offset of the first counted base that was made in it, or 0
};

// -- Origins. Most are never needed, so a stack goes into the trace only when a snapshot names it.

struct Origin {
    enum { kDepth = 32 };
    uint32_t first, size, flags, stackId;
};

Queue<Origin> origins;
Queue<Word> originFrames;
Table<uint32_t> originNumbers;

// Origins are numbered from 1, and 0 is none. It needs the lock.
uint32_t originOf(const Stack& stack) {
    const size_t kMostFrames = 1 << 23;
    if (stack.size == 0) return 0;
    const uint32_t size = stack.size < Origin::kDepth ? stack.size : static_cast<uint32_t>(Origin::kDepth);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < size; ++i) hash = mix(hash, static_cast<Word>(stack.addresses[i]));
    if (const uint32_t* known = originNumbers.find(hash | 1)) return *known;
    uint32_t* number = originFrames.size < kMostFrames ? originNumbers.insert(hash | 1) : nullptr;
    if (!number) return 0;
    const uint32_t flags = kNotAnEvent | (size < stack.size ? kCutShort : 0);
    const Origin origin = {static_cast<uint32_t>(originFrames.size), size, flags, 0};
    for (uint32_t i = 0; i < size; ++i) {
        if (!originFrames.push(static_cast<Word>(stack.addresses[i]))) return 0;
    }
    if (origins.push(origin)) *number = static_cast<uint32_t>(origins.size);
    return *number;
}

// It needs the lock, and may let go of it for a while.
uint32_t stackOfOrigin(uint32_t number) {
    if (number == 0) return 0;
    const Origin origin = origins[number - 1];
    if (origin.stackId) return origin.stackId;
    Stack stack;
    stack.clear(origin.flags);
    for (uint32_t i = 0; i < origin.size; ++i) stack.add(originFrames[origin.first + i]);
    const uint32_t stackId = idOf(stack);
    origins[number - 1].stackId = stackId;
    return stackId;
}

// -- The table

Table<Allocation> allocations;
uint32_t allocationCount;

// The game's statics may allocate before the recorder's own have run, or know whether to record.
bool tracking() { return state.load(std::memory_order_relaxed) != kIdle; }

// The thread's latest blocks. There are several, because a constructor's arguments, and the bases
// before the counted one, may allocate too.
const unsigned kNewBlocks = 32;
POOLPROOF_THREAD_LOCAL Word newBlocks[kNewBlocks];
POOLPROOF_THREAD_LOCAL unsigned newBlockCount;

// What the recorder itself makes the system allocate is not tracked.
class InRecorder {
public:
    InRecorder() : wasIn(os::markThread(true)) {}
    ~InRecorder() { os::markThread(wasIn); }
    const bool wasIn;
};

// The first `used` bytes are the game's already. The rest is zeroed, since old pointers would hide
// leaks. Gives `start`.
POOLPROOF_NOINLINE void* track(const Site& site, void* start, size_t size, size_t used) {
    const size_t kMostZeroed = 128 * 1024;  // a larger block comes fresh from the system
    const bool kSeesLibraries = kWayIn == 2;
    if (!start || size > UINT32_MAX) return start;
    InRecorder inRecorder;
    if (inRecorder.wasIn || holdsLock) return start;
    const bool hasTrace = recording();
    if (hasTrace && kSeesLibraries && !isGames(os::plainAddress(site.caller))) return start;
    if (used < size && size <= kMostZeroed) memset(static_cast<char*>(start) + used, 0, size - used);
    if (hasTrace && !threadIsPrepared) prepareThread();
    Stack stack;
    stack.clear(0);
    if (hasTrace) capture(site, stack);
    newBlocks[newBlockCount++ % kNewBlocks] = word(start);
    os::KeepError keepError;
    Locked locked;
    const Allocation allocation = {static_cast<uint32_t>(size), originOf(stack), ++allocationCount, 0};
    if (Allocation* entry = allocations.insert(word(start))) *entry = allocation;
    return start;
}

// Call it before the block is freed. Gives what was known of it, or zeros.
Allocation untrack(const void* start) {
    InRecorder inRecorder;
    if (!start || inRecorder.wasIn || holdsLock) return Allocation();
    Locked locked;
    const Allocation* entry = allocations.find(word(start));
    const Allocation known = entry ? *entry : Allocation();
    if (entry) allocations.erase(word(start));
    return known;
}

void* reallocate(const Site& site, void* (*real)(void*, size_t), void* old, size_t size) {
    const Allocation known = untrack(old);
    void* start = real(old, size);
    if (!start && size && known.size) track(site, old, known.size, known.size);
    // Of a block that was not tracked, any part may be in use.
    return track(site, start, size, old && !known.size ? size : known.size);
}

// It needs the lock.
void noteObjectInBlock(Word object) {
    for (unsigned age = 1; age <= kNewBlocks; ++age) {
        const Word start = newBlocks[(newBlockCount - age) % kNewBlocks];
        Allocation* block = start && start <= object && object - start < (1 << 24) ? allocations.find(start) : nullptr;
        if (!block || object - start >= block->size) continue;
        if (!block->object) block->object = static_cast<uint32_t>(1 + object - start);
        return;
    }
}

}  // namespace
}  // namespace poolproof
