// ---- Dead objects: kept, so that a use of one stops the game at the use ----
//
// When the counted base has been destroyed, its table pointer is aimed at a table of traps. Any
// constructor that reuses the place undoes that, so a trap never stops a living object. If the
// object's block then goes to `operator delete`, it is held back, and its other table pointers are
// aimed at traps too.

#if defined(__ELF__)
// Null unless AddressSanitizer is in the program.
extern "C" {
__attribute__((weak)) int __asan_address_is_poisoned(const volatile void*);
__attribute__((weak)) void __asan_set_error_report_callback(void (*)(const char*));
__attribute__((weak)) void __asan_report_error(void*, void*, void*, void*, int, size_t);
__attribute__((weak)) void* __asan_get_report_address();
__attribute__((weak)) void* __asan_get_report_pc();
__attribute__((weak)) void* __asan_get_report_bp();
__attribute__((weak)) const char* __asan_get_report_description();
__attribute__((weak)) const char* __asan_locate_address(void*, char*, size_t, void**, size_t*);
__attribute__((weak)) void* __asan_get_current_fake_stack();
__attribute__((weak)) void* __asan_addr_is_in_fake_stack(void*, void*, void**, void**);
}
#endif

namespace poolproof {
namespace {

#if defined(__ELF__)
bool sanitized() { return __asan_address_is_poisoned != nullptr; }
bool poisoned(Word address) { return sanitized() && __asan_address_is_poisoned(reinterpret_cast<void*>(address)); }
bool onSanitizersStack(Word address) {
    void* stack = sanitized() ? __asan_get_current_fake_stack() : nullptr;
    return stack && __asan_addr_is_in_fake_stack(stack, reinterpret_cast<void*>(address), nullptr, nullptr);
}

// Its report tells where the memory was freed. An engine built without it would give none.
POOLPROOF_NOINLINE void askSanitizerToReport(Word address) {
    void* frame = __builtin_frame_address(0);
    __asan_report_error(__builtin_return_address(0), frame, frame, reinterpret_cast<void*>(address), 0, kWord);
}
#else
#if defined(POOLPROOF_SANITIZED)
bool sanitized() { return true; }
#else
bool sanitized() { return false; }
#endif
bool poisoned(Word) { return false; }
bool onSanitizersStack(Word) { return false; }
void askSanitizerToReport(Word) {}
#endif

// A block on its way to `operator delete`.
struct Block {
    void* start;
    size_t size;  // 0 if the caller did not say
    void (*free)(void* start, size_t size);
};

struct Kept {
    Block block;
    Allocation allocation;
    uint64_t checksum;
    uint32_t frame;       // of its death
    uint32_t scans;       // how many there had been by then
    uint32_t pinnedScan;  // the last that found a pointer to it

    uint64_t cost() const { return allocation.size + 2 * sizeof(Kept); }
};

Table<Kept> kept;         // by the object
Table<Word> keptEntries;  // the object, by the start of its block and of each of its bases
Queue<Word> keptByAge;
Range keptRange;
uint64_t keptBytes, keepBudget;
bool blocksAreMallocs;
uint32_t frameCount;

// -- Traps

struct Traps {
    Word prefix[32];  // offsets of virtual bases, all 0, and last the type
    Word slots[2048];
};
Traps countedTraps, otherTraps;

// What `typeid` and `dynamic_cast` find in a dead object.
struct DeadObject {
    virtual void exist() {}
};

bool isTrap(Word table) { return table == word(countedTraps.slots) || table == word(otherTraps.slots); }

// The dead object that `address` points into, or 0. It needs the lock.
Word deadObjectAround(Word address) {
    if (hasDied(address)) return address;
    const Word* object = address ? keptEntries.find(address) : nullptr;
    return object ? *object : 0;
}

// It needs the lock.
void writeUse(Word address, Use use, uint32_t stack) {
    nameNewcomers(0);
    const Object* object = objects.find(address);
    writeEvent(kDeadUsed, stack, address, use, object ? object->classId : 0);
}

[[noreturn]] void stopGame(Use use) {
    static const char* const kMessages[] = {
        "poolproof: stopped at a virtual call on a destroyed object; run `poolproof blame` on the trace\n",
        "poolproof: stopped at a retain of a destroyed object; run `poolproof blame` on the trace\n",
        "poolproof: stopped at a release of a destroyed object; run `poolproof blame` on the trace\n",
        "poolproof: stopped at an autorelease of a destroyed object; run `poolproof blame` on the trace\n",
        "poolproof: stopped at a delete of a destroyed object; run `poolproof blame` on the trace\n",
        "poolproof: stopped at an access to a destroyed object; run `poolproof blame` on the trace\n",
        "poolproof: stopped after a write to a destroyed object; run `poolproof blame` on the trace\n",
    };
    os::say(kMessages[use]);
    abort();
}

// -- Pins. A dead object that something points at may yet be used, so it is the last to be freed.
// These need the lock.

Queue<Word> pinned;
uint64_t pinnedBytes, unscannedBytes;
uint32_t scanCount;

void unpinAll() {
    ++scanCount;
    pinned.size = 0;
    pinnedBytes = unscannedBytes = 0;
}

void pin(Word object) {
    Kept* entry = kept.find(object);
    if (!entry || !pinned.push(object)) return;
    entry->pinnedScan = scanCount;
    pinnedBytes += entry->cost();
}

// Whether dead objects would soon be freed that no scan has looked for.
bool needsPins() { return unscannedBytes > keepBudget / 2; }

// -- Writes. These need the lock.

Queue<Word> latestDead;

uint64_t checksumOf(const Kept& entry) {
    const char* bytes = static_cast<const char*>(entry.block.start);
    const size_t size = entry.allocation.size, kLane = 8, kLanes = 4;
    uint64_t lanes[kLanes] = {}, next[kLanes] = {};
    const auto take = [&] {
        for (size_t lane = 0; lane < kLanes; ++lane) lanes[lane] = lanes[lane] * 0x9E3779B97F4A7C15ull + next[lane];
    };
    size_t at = 0;
    for (; at + kLanes * kLane <= size; at += kLanes * kLane) {
        memcpy(next, bytes + at, sizeof next);
        take();
    }
    memcpy(next, bytes + at, size - at);
    take();
    return lanes[0] + 3 * lanes[1] + 5 * lanes[2] + 7 * lanes[3];
}

// A dead object that has changed, or 0. Each is looked at while it is pinned, and for 60 frames
// after its death. The newest go first, and a frame's work is bounded but for each one's last look.
Word findWrittenDead() {
    const uint32_t kFrames = 60;
    const uint64_t kBytes = 48 * 1024;
    static size_t nextPinned;
    uint64_t bytes = 0;
    const auto isWritten = [&](Word object) {
        const Kept* entry = kept.find(object);
        bytes += entry ? entry->cost() : sizeof(Kept);
        return entry && checksumOf(*entry) != entry->checksum;
    };
    for (size_t i = latestDead.size; i-- > 0 && bytes < kBytes;) {
        if (isWritten(latestDead[i])) return latestDead[i];
    }
    for (size_t i = 0; i < pinned.size && bytes < 2 * kBytes; ++i) {
        const Word object = pinned[nextPinned++ % pinned.size];
        if (isWritten(object)) return object;
    }
    while (latestDead.size) {
        const Kept* oldest = kept.find(latestDead[0]);
        if (oldest && frameCount - oldest->frame < kFrames) break;
        const Word object = latestDead.takeOldest();
        if (isWritten(object)) return object;
    }
    return 0;
}

// -- Keeping

// The thread's latest deaths. There are several, because a base that is destroyed after the
// counted one may release other objects before the block is freed.
struct Death {
    Word object, start;
};
const unsigned kDeaths = 8;
POOLPROOF_THREAD_LOCAL Death deaths[kDeaths];
POOLPROOF_THREAD_LOCAL unsigned deathCount;

// Called when the counted base's destructor is over.
void layOut(Word object, Word start) {
    if (keepBudget == 0) return;
    store(object, word(countedTraps.slots));
    if (sanitized() || threadStack.holds(object)) return;
    if (deathCount == kDeaths) {
        memmove(deaths, deaths + 1, sizeof deaths - sizeof *deaths);
        --deathCount;
    }
    deaths[deathCount++] = Death{object, start};
}

// The object that has just died in `block`, or 0.
Word takeDeathIn(const Block& block) {
    const Word start = word(block.start);
    for (unsigned i = deathCount; i-- > 0;) {
        const Death death = deaths[i];
        if (death.start != start && death.object - start >= block.size) continue;
        deathCount = i;  // later ones were members, or were freed in some other way
        return death.object;
    }
    return 0;
}

// It needs the lock.
void countLetGo() {
    if (trace.header->deadLetGo < 0xFFFFFFFF) ++trace.header->deadLetGo;
}

// Calls `visit` with each address by which a pointer can name the object. It needs the lock.
template <typename Visit>
void forEachEntry(Word object, const Kept& entry, Visit visit) {
    const Range room = {word(entry.block.start), word(entry.block.start) + entry.allocation.size};
    const Word table = objects.find(object)->table;
    const Class* type = table ? classes.find(table) : nullptr;
    visit(room.start, false);
    if (object != room.start) visit(object, false);
    for (int i = 0; type && i < type->tableCount; ++i) {
        const Word base = object + type->tables[i];
        if (base != object && room.holds(base)) visit(base, true);
    }
}

bool admit(const Block& block, Allocation allocation, Word address) {
    Locked locked;
    Object* object = objects.find(address);
    if (!object || object->life != kDead) return false;
    size_t size = block.size ? block.size : allocation.size;
    if (!size && blocksAreMallocs) size = os::sizeOfBlock(block.start);
    // The one could overspend the budget, and the other would only push out all the rest.
    if (size == 0 || size > keepBudget || size > UINT32_MAX) {
        countLetGo();
        return false;
    }
    const Range room = {word(block.start), word(block.start) + size};
    if (!room.holds(address) || !isTrap(load(address))) return false;
    Kept* entry = kept.insert(address);
    if (!entry || !keptByAge.push(address)) return false;
    allocation.size = static_cast<uint32_t>(size);
    *entry = Kept{block, allocation, 0, frameCount, scanCount, ~0u};
    object->life = kKept;
    forEachEntry(address, *entry, [&](Word place, bool hasOtherTable) {
        if (hasOtherTable) store(place, word(otherTraps.slots));
        if (Word* named = keptEntries.insert(place)) *named = address;
    });
    entry->checksum = checksumOf(*entry);
    keptRange.widen(room);
    keptBytes += entry->cost();
    unscannedBytes += entry->cost();
    latestDead.push(address);
    if (latestDead.size > kept.size) latestDead.takeOldest();
    return true;
}

// If the budget is overspent, takes the oldest kept block that is not pinned.
bool takeExcess(Block& block) {
    Locked locked;
    while (keptBytes > keepBudget) {
        const Word object = keptByAge.takeOldest();
        const Kept oldest = *kept.find(object);
        const bool isPinned = oldest.pinnedScan == scanCount;
        if (isPinned && pinnedBytes <= keepBudget / 2 && keptByAge.push(object)) continue;
        if (isPinned) pinnedBytes -= oldest.cost();
        if (isPinned || oldest.scans == scanCount) countLetGo();
        forEachEntry(object, oldest, [](Word place, bool) { keptEntries.erase(place); });
        kept.erase(object);
        keptBytes -= oldest.cost();
        objects.find(object)->life = kDead;
        block = oldest.block;
        return true;
    }
    return false;
}

// Stands in for `operator delete`.
inline void keepOrFree(Block block) {
    const Allocation allocation = tracking() ? untrack(block.start) : Allocation();
    const Word object = recording() && !holdsLock ? takeDeathIn(block) : 0;
    if (!object || !admit(block, allocation, object)) return block.free(block.start, block.size);
    while (takeExcess(block)) block.free(block.start, block.size);
}

}  // namespace
}  // namespace poolproof
