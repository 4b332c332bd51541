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

#if defined(_WIN32) && !defined(_WIN64)
#define POOLPROOF_METHOD __fastcall  // finds `this` where a method does
#else
#define POOLPROOF_METHOD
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
    Word object;
    size_t cost;
};

Queue<Kept> kept;
uint64_t keptBytes, keepBudget;
bool blocksAreMallocs;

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
    for (size_t i = 0; i < kept.size; ++i) {
        const Word object = kept[i].object, table = objects.find(object)->table;
        if (address == word(kept[i].block.start)) return object;
        const Class* type = table ? classes.find(table) : nullptr;
        for (int j = 0; type && j < type->tableCount; ++j) {
            if (address == object + type->tables[j]) return object;
        }
    }
    return 0;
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
    };
    os::say(kMessages[use]);
    abort();
}

// A method that returns a large value may get `this` as its second argument.
[[noreturn]] void springTrap(const Site& site, Use use, Word first, Word second) {
    if (recording()) {
        if (!threadIsPrepared) prepareThread();
        Stack stack;
        capture(site, stack);
        Locked locked;
        const uint32_t stackId = idOf(stack);
        Word object = deadObjectAround(first);
        const Word other = deadObjectAround(second);
        // The place for a result may be where an object once died.
        if (other && (!object || !isTrap(load(first)))) object = other;
        writeUse(object ? object : first, use, stackId);
        endRecording(kStoppedAtUse);
    }
    stopGame(use);
}

POOLPROOF_NOINLINE void POOLPROOF_METHOD trapCall(Word first, Word second) {
    const Site site = POOLPROOF_SITE(0);
    springTrap(site, kVirtualCall, first, second);
}

POOLPROOF_NOINLINE void POOLPROOF_METHOD trapDelete(Word object, Word) {
    const Site site = POOLPROOF_SITE(0);
    springTrap(site, kDeleteUse, object, 0);
}

void setTraps() {
    DeadObject model;
    otherTraps.prefix[31] = load(load(word(&model)) - kWord);
    for (Word& slot : otherTraps.slots) slot = reinterpret_cast<Word>(&trapCall);
    countedTraps = otherTraps;
    countedTraps.slots[kDestructorSlot] = reinterpret_cast<Word>(&trapDelete);
#if !defined(_MSC_VER)
    countedTraps.slots[kDestructorSlot + 1] = reinterpret_cast<Word>(&trapDelete);  // the one that also frees
#endif
}

// -- Sizes, which an `operator delete` of C++11 is not told

// The thread's latest blocks from `operator new`. There are several, because a constructor's
// arguments, and the bases before the counted one, may allocate too.
const unsigned kNewBlocks = 32;
POOLPROOF_THREAD_LOCAL Range newBlocks[kNewBlocks];
POOLPROOF_THREAD_LOCAL unsigned newBlockCount;

inline void* noteNewBlock(void* start, size_t size) {
    if (recording() && start) newBlocks[newBlockCount++ % kNewBlocks] = Range{word(start), word(start) + size};
    return start;
}

// The size of the block in which an object is being made, or 0.
uint32_t sizeOfNewBlock(Word object) {
    for (unsigned age = 1; age <= kNewBlocks; ++age) {
        const Range block = newBlocks[(newBlockCount - age) % kNewBlocks];
        if (block.holds(object)) return block.end - block.start > UINT32_MAX ? 0 : static_cast<uint32_t>(block.end - block.start);
    }
    return 0;
}

// 0 if it cannot be learned.
size_t sizeOf(const Block& block, const Object& object) {
    if (block.size) return block.size;
    return blocksAreMallocs ? os::sizeOfBlock(block.start) : object.blockSize;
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

bool admit(const Block& block, Word address) {
    Locked locked;
    Object* object = objects.find(address);
    if (!object || object->life != kDead) return false;
    const size_t size = sizeOf(block, *object);
    // The one could overspend the budget, and the other would only push out all the rest.
    if (size == 0 || size > keepBudget) {
        countLetGo();
        return false;
    }
    const Range room = {word(block.start), word(block.start) + size};
    if (!room.holds(address) || !isTrap(load(address))) return false;
    const Kept entry = {block, address, size + sizeof(Kept)};
    if (!kept.push(entry)) return false;
    keptBytes += entry.cost;
    object->life = kKept;
    const Class* type = object->table ? classes.find(object->table) : nullptr;
    for (int i = 0; type && i < type->tableCount; ++i) {
        const Word place = address + type->tables[i];
        if (place != address && room.holds(place)) store(place, word(otherTraps.slots));
    }
    return true;
}

// Takes the oldest kept block if the budget is overspent.
bool takeExcess(Block& block) {
    Locked locked;
    if (keptBytes <= keepBudget) return false;
    const Kept oldest = kept.takeOldest();
    keptBytes -= oldest.cost;
    objects.find(oldest.object)->life = kDead;
    countLetGo();
    block = oldest.block;
    return true;
}

// Stands in for `operator delete`.
inline void keepOrFree(Block block) {
    const Word object = recording() && !holdsLock ? takeDeathIn(block) : 0;
    if (!object || !admit(block, object)) return block.free(block.start, block.size);
    while (takeExcess(block)) block.free(block.start, block.size);
}

}  // namespace
}  // namespace poolproof
