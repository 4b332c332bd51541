// ---- The scan: which blocks, statics and stacks point at which blocks ----
// Everything here needs the lock, which keeps the game's threads from freeing a block meanwhile.

#include <setjmp.h>

namespace poolproof {
namespace {

enum Area { kPlainBlock, kLiveObject, kDeadObject, kStatics, kThreadLocals, kOwnStack, kOtherStack };

struct Place {
    Word start;
    Allocation block;
    Area area;
    const Class* type;     // of its object, if that is known
    uint32_t used;         // less than its size for the storage of a vector
    uint32_t startCount;   // how many words point at its start, a vector's own and the stacks aside
    uint32_t lastPointer;  // 1 + the index of a pointer to it, or 0
    uint32_t number;       // 1 + its index in the snapshot, or 0
    uint32_t freeFront, freeBack;  // the bytes at each end of a deque's block that hold no item
};

struct Pointer {
    uint32_t from, offset, to;
    uint32_t previous;  // 1 + the index of another pointer to the same place, or 0
    bool isExact;
};

// The live blocks come first, by address.
Queue<Place> places;
Queue<Pointer> pointers;

class Scan {
public:
    // `usedDead` is a dead object that is looked for even if it is not kept, or 0.
    Scan(const Queue<Place>& roots, Word usedDead) : usedDead_(usedDead) {
        places.size = pointers.size = 0;
        listBlocks();
        for (size_t i = 0; i < roots.size; ++i) add(roots[i]);
        // A dead object joins the list when a pointer to it is met.
        for (uint32_t i = 0; i < places.size && isWhole; ++i) read(i);
        deadPlaces_.free();
    }

    bool isWhole = true;  // false if memory ran out
    uint64_t bytes = 0;

    // Whether the pointer lies in the part of its block that is in use.
    static bool isInUse(const Pointer& pointer) {
        const Place& from = places[pointer.from];
        if (pointer.offset < from.freeFront || pointer.offset >= from.block.size - from.freeBack) return false;
        // A deque's iterator looks like a vector, but its block has another pointer to it.
        return pointer.offset < from.used || from.startCount > 0;
    }

private:
    static const uint32_t kNowhere = ~0u;
    static const Word kPage = 4096;
    static const Word kLongestHead = 10 * kWord;  // of a container that the scan knows

    void add(const Place& place) { isWhole &= places.push(place); }

    struct Key {
        Word start;
        const Allocation* block;
    };

    // By radix, so that the time is linear. Gives the array that holds the result.
    static Key* sort(Key* keys, Key* spare, size_t count) {
        const unsigned kBits = 11, kDigits = 1 << kBits;
        Word differing = 0;
        for (size_t i = 0; i < count; ++i) differing |= keys[i].start ^ keys[0].start;
        for (unsigned shift = 2; shift < 8 * kWord; shift += kBits) {
            if ((differing >> shift) % kDigits == 0) continue;
            uint32_t next[kDigits + 1] = {};
            for (size_t i = 0; i < count; ++i) ++next[(keys[i].start >> shift) % kDigits + 1];
            for (unsigned digit = 0; digit < kDigits; ++digit) next[digit + 1] += next[digit];
            for (size_t i = 0; i < count; ++i) spare[next[(keys[i].start >> shift) % kDigits]++] = keys[i];
            Key* const sorted = spare;
            spare = keys;
            keys = sorted;
        }
        return keys;
    }

    void listBlocks() {
        static Queue<Key> room;
        const size_t count = allocations.size;
        room.size = 0;
        for (size_t i = 0; i < allocations.capacity; ++i) {
            const Table<Allocation>::Slot& slot = allocations.slots[i];
            if (slot.key) isWhole &= room.push(Key{static_cast<Word>(slot.key), &slot.value});
        }
        for (size_t i = 0; i < count; ++i) isWhole &= room.push(Key());
        if (!isWhole) return;
        const Key* keys = sort(room.items, room.items + count, count);
        for (size_t i = 0; i < count; ++i) addBlock(keys[i].start, *keys[i].block);

        starts().size = 0;
        runs().clear();
        for (uint32_t i = 0; i < places.size; ++i) index(i);
        heap_ = keptRange;
        if (usedDead_) heap_.widen(Range{usedDead_, usedDead_ + 1});
        if (places.size) heap_.widen(Range{places[0].start, endOf(places[places.size - 1])});
        // A game may keep flags in the top bits of a pointer, unless the system has its own there.
        const Word kAddressBits = static_cast<Word>(0xFFFFFFFFFFFF);
        mask_ = heap_.end & ~kAddressBits ? ~Word(0) : kAddressBits;
    }

    // The live blocks that reach into one stretch of `kRun` bytes.
    struct Run {
        uint32_t first, count;
    };
    static const Word kRun = 4096;

    void index(uint32_t block) {
        const Place& place = places[block];
        isWhole &= starts().push(place.start);
        for (Word stretch = place.start / kRun; stretch <= endOf(place) / kRun && isWhole; ++stretch) {
            Run* run = runs().insert(1 + stretch);
            isWhole &= run != nullptr;
            if (run && run->count++ == 0) run->first = block;
        }
    }

    static Table<Run>& runs() {
        static Table<Run> table;
        return table;
    }

    static Queue<Word>& starts() {
        static Queue<Word> addresses;
        return addresses;
    }

    static Word endOf(const Place& place) { return place.start + place.block.size; }

    void addBlock(Word start, const Allocation& block) {
        // Where two overlap, the older was freed unseen, or is an arena from which the newer came.
        while (places.size && endOf(places[places.size - 1]) > start) {
            if (places[places.size - 1].block.serial > block.serial) return;
            --places.size;
        }
        Place place = {start, block, kPlainBlock, nullptr, block.size, 0, 0, 0, 0, 0};
        const Object* object = block.object ? objects.find(start + block.object - 1) : nullptr;
        if (object && object->life == kAlive) {
            place.type = object->table ? classes.find(object->table) : nullptr;
            const int64_t whole = int64_t(block.object) - 1 + (place.type ? place.type->start : 0);
            if (whole == 0) place.area = kLiveObject;
        }
        add(place);
    }

    uint32_t liveBlockAt(Word address) const {
        const Run* run = runs().find(1 + address / kRun);
        if (!run) return kNowhere;
        const Word* first = starts().items + run->first;
        for (size_t count = run->count; count > 1; count -= count / 2) {
            first += count / 2 * (first[count / 2] <= address);  // a branch would be mispredicted
        }
        const uint32_t index = static_cast<uint32_t>(first - starts().items);
        return address - *first < places[index].block.size ? index : kNowhere;
    }

    uint32_t deadObjectAt(Word address) {
        const Word* known = address % kWord == 0 ? keptEntries.find(address) : nullptr;
        const Word object = known ? *known : address == usedDead_ ? usedDead_ : 0;
        if (!object) return kNowhere;
        uint32_t* number = deadPlaces_.insert(object);
        if (number && !*number) {
            const Kept* entry = kept.find(object);
            Place place = {entry ? word(entry->block.start) : object, Allocation(), kDeadObject, nullptr, 0, 0, 0, 0, 0, 0};
            if (entry) place.block = entry->allocation;
            place.used = place.block.size;
            place.block.object = static_cast<uint32_t>(1 + object - place.start);
            add(place);
            *number = static_cast<uint32_t>(places.size);
        }
        isWhole &= number != nullptr;
        return isWhole ? *number - 1 : kNowhere;
    }

    // Whether it is the start of the block, or that of a base of its object.
    static bool isExact(const Place& place, Word address) {
        if (address == place.start || place.area == kDeadObject) return true;
        const Word object = place.start + place.block.object - 1;
        if (place.area != kLiveObject) return false;
        for (int i = 0; place.type && i < place.type->tableCount; ++i) {
            if (address == object + place.type->tables[i]) return true;
        }
        return address == object;
    }

    // A library may have freed a block unseen, so each page is tried before it is read.
    bool isReadable(Word address) {
        const Word page = address - address % kPage;
        if (page != readablePage_ && !os::isReadable(address)) return false;
        readablePage_ = page;
        return true;
    }

    void read(uint32_t index) {
        const Word kBulk = 1 << 20, kSample = 64 * 1024, kLargestPacked = 16 * 1024;
        const Place place = places[index];
        const Range all = {(place.start + kWord - 1) / kWord * kWord, endOf(place) / kWord * kWord};
        const bool mayBePacked = place.area == kStatics || (place.area == kPlainBlock && place.block.size <= kLargestPacked);
        const size_t pointersBefore = pointers.size;
        for (Word at = all.start; at < all.end;) {
            const bool isPixelsOrSound = place.area == kPlainBlock && place.block.size > kBulk &&
                                         at - all.start >= kSample && pointers.size == pointersBefore;
            if (isPixelsOrSound) return;
            const Word pageEnd = at - at % kPage + kPage, end = pageEnd < all.end ? pageEnd : all.end;
            if (isReadable(at)) {
                // What starts near the end of the page may go on in the next.
                const Word limit = end < all.end && isReadable(end) ? end + kLongestHead : end;
                const Word reach = limit < all.end ? limit : all.end;
                readWords(index, Range{at, end}, reach);
                if (mayBePacked) readPacked(index, Range{at, end}, end == all.end && end != pageEnd ? endOf(place) : reach);
                bytes += end - at;
            }
            at = end;
        }
    }

    POOLPROOF_UNCHECKED void readWords(uint32_t from, Range range, Word limit) {
        const Word low = heap_.start, span = heap_.end - low, mask = mask_;
        for (Word at = range.start; at < range.end; at += kWord) {
            const Word address = *reinterpret_cast<const Word*>(at) & mask;
            if (address - low >= span || isRecorders(at)) continue;
            const uint32_t to = liveBlockAt(address);
            const bool isDeque = to != kNowhere && noteDeque(from, to, at, limit);
            const bool isVector = to != kNowhere && !isDeque && at + 3 * kWord <= limit && noteVector(from, to, at);
            if (!isVector && to != kNowhere && address == places[to].start && places[from].area < kOwnStack) ++places[to].startCount;
            link(from, at, to != kNowhere ? to : deadObjectAt(address), address);
            if (isVector) at += 2 * kWord;
        }
    }

    // A packed struct has its pointers anywhere. Only exact ones to live objects are believed.
    POOLPROOF_UNCHECKED void readPacked(uint32_t from, Range range, Word limit) {
        const Word low = heap_.start, span = heap_.end - low;
        const Word end = range.end + kWord - 1 < limit ? range.end : limit - (kWord - 1);
        for (Word start = range.start; start < end; start += kWord) {
            // It would begin inside this word. A lowest byte of 0 may be all that lies here.
            const Word first = *reinterpret_cast<const Word*>(start);
            for (Word at = first ? start + 1 : start + kWord - 1; at < start + kWord && at < end; ++at) {
                const Word address = reinterpret_cast<const Unaligned*>(at)->value;
                if (address - low >= span || address % kWord != 0) continue;
                const uint32_t to = liveBlockAt(address);
                if (to != kNowhere && places[to].area == kLiveObject && isExact(places[to], address)) link(from, at, to, address);
            }
        }
    }

    // A dead object, and a part of the stack that is not in use, may have an old copy of a container.
    static bool isCurrent(uint32_t place) { return places[place].area != kDeadObject && places[place].area < kOwnStack; }

    // A deque begins with a pointer to its map of blocks, and leaves in those what it has popped.
    bool noteDeque(uint32_t from, uint32_t to, Word at, Word limit) {
        const Place& map = places[to];
        if (map.area != kPlainBlock || load(at) != map.start) return false;
        const auto head = [at](Word index) { return load(at + index * kWord); };
        const Range slots = {map.start, endOf(map)};

        // libstdc++: the map and its length, and for each end an item, the bounds of its block, and its slot.
        if (at + 10 * kWord <= limit && head(1) * kWord == map.block.size && slots.holds(head(5)) && slots.holds(head(9))) {
            Place *front = blockStartingAt(head(3)), *back = blockStartingAt(head(7));
            if (!front || !back || endOf(*front) != head(4) || endOf(*back) != head(8)) return false;
            if (isCurrent(from) && head(2) - head(3) <= front->block.size) front->freeFront = static_cast<uint32_t>(head(2) - head(3));
            if (isCurrent(from) && head(8) - head(6) <= back->block.size) back->freeBack = static_cast<uint32_t>(head(8) - head(6));
            return true;
        }

        // libc++: the map, the bounds of its slots in use, its end, the index of the first item, and their number.
        if (at + 6 * kWord > limit || head(3) != slots.end || head(1) - slots.start > map.block.size || head(2) - head(1) > slots.end - head(1)) return false;
        // An item that has a pointer in it takes at least a word.
        Word popped = head(5) == 0 ? ~Word(0) : head(4) * kWord;
        for (Word slot = head(1); slot + kWord <= head(2) && popped && isCurrent(from) && isReadable(slot); slot += kWord) {
            Place* block = blockStartingAt(load(slot));
            if (!block) break;
            block->freeFront = popped < block->block.size ? static_cast<uint32_t>(popped) : block->block.size;
            popped -= block->freeFront;
        }
        return true;
    }

    Place* blockStartingAt(Word address) const {
        const uint32_t index = liveBlockAt(address);
        return index != kNowhere && places[index].start == address && places[index].area == kPlainBlock ? &places[index] : nullptr;
    }

    // Three words that fit a block as begin, end and capacity. What lies beyond the end is debris.
    bool noteVector(uint32_t from, uint32_t to, Word at) {
        Place& storage = places[to];
        const Word kAlignedFrom = 4096, kLargestPadding = 40;  // MSVC aligns large storage itself
        const Word padding = storage.block.size >= kAlignedFrom ? kLargestPadding : 0;
        const Word begin = load(at), end = load(at + kWord), capacity = load(at + 2 * kWord);
        const bool fits = storage.area == kPlainBlock && begin - storage.start <= padding &&
                          endOf(storage) - capacity <= padding && begin <= end && end <= capacity;
        if (fits && isCurrent(from)) storage.used = static_cast<uint32_t>(end - storage.start);
        return fits;
    }

    void link(uint32_t from, Word at, uint32_t to, Word address) {
        if (to == kNowhere) return;
        Place& target = places[to];
        const Pointer pointer = {from, static_cast<uint32_t>(at - places[from].start), to, target.lastPointer, isExact(target, address)};
        isWhole &= pointers.push(pointer);
        if (isWhole) target.lastPointer = static_cast<uint32_t>(pointers.size);
    }

    bool isRecorders(Word at) const {
        return at - word(newBlocks) < sizeof newBlocks || at - word(deaths) < sizeof deaths ||
               at - word(&keptRange) < sizeof keptRange || at - word(this) < sizeof *this;
    }

    const Word usedDead_;
    Range heap_ = {0, 0};
    Word mask_ = 0, readablePage_ = 1;
    Table<uint32_t> deadPlaces_ = {nullptr, 0, 0};
};

}  // namespace
}  // namespace poolproof
