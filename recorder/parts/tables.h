// ---- The lock, and containers that are ready when they are all zeros ----

namespace poolproof {
namespace {

std::atomic_flag lockFlag = ATOMIC_FLAG_INIT;
POOLPROOF_THREAD_LOCAL bool holdsLock;

void lock() {
    while (lockFlag.test_and_set(std::memory_order_acquire)) os::yield();
    holdsLock = true;
}

void unlock() {
    holdsLock = false;
    lockFlag.clear(std::memory_order_release);
}

struct Locked {
    Locked() { lock(); }
    ~Locked() { unlock(); }
};

// A hash table whose keys are never 0. An insertion or an erasure may move every value.
template <typename Value>
struct Table {
    struct Slot {
        uint64_t key;
        Value value;
    };
    static const size_t kLeast = 1024;
    Slot* slots;
    size_t capacity, size;

    Value* find(uint64_t key) const {
        if (!slots) return nullptr;
        Slot* slot = slotFor(key);
        return slot->key ? &slot->value : nullptr;
    }

    // The key's value, all zeros if it is new; null if memory has run out.
    Value* insert(uint64_t key) {
        if (size >= capacity / 2 && !resize(capacity ? capacity * 2 : kLeast)) return nullptr;
        Slot* slot = slotFor(key);
        if (!slot->key) ++size;
        slot->key = key;
        return &slot->value;
    }

    void erase(uint64_t key) {
        if (!find(key)) return;
        // Later keys of the same run move back, so that no search ends early at the gap.
        size_t gap = static_cast<size_t>(slotFor(key) - slots);
        for (size_t index = wrap(gap + 1); slots[index].key; index = wrap(index + 1)) {
            if (wrap(index - homeOf(slots[index].key)) < wrap(index - gap)) continue;
            slots[gap] = slots[index];
            gap = index;
        }
        slots[gap] = Slot();
        if (--size < capacity / 16 && capacity > kLeast) resize(capacity / 2);
    }

    void clear() {
        for (size_t i = 0; i < capacity; ++i) slots[i] = Slot();
        size = 0;
    }

    void free() {
        if (slots) os::deallocate(slots, capacity * sizeof(Slot));
        *this = Table();
    }

    size_t wrap(size_t index) const { return index & (capacity - 1); }
    size_t homeOf(uint64_t key) const { return wrap(static_cast<size_t>(key * 0x9E3779B97F4A7C15ull >> 32)); }

    Slot* slotFor(uint64_t key) const {
        size_t index = homeOf(key);
        while (slots[index].key && slots[index].key != key) index = wrap(index + 1);
        return &slots[index];
    }

    bool resize(size_t newCapacity) {
        Table other = {static_cast<Slot*>(os::allocate(newCapacity * sizeof(Slot))), newCapacity, size};
        if (!other.slots) return false;
        for (size_t i = 0; i < capacity; ++i) {
            if (slots[i].key) *other.slotFor(slots[i].key) = slots[i];
        }
        free();
        *this = other;
        return true;
    }
};

template <typename Item>
struct Queue {
    Item* items;
    size_t capacity, first, size;

    Item& operator[](size_t index) const { return items[(first + index) & (capacity - 1)]; }

    // False if memory has run out.
    bool push(const Item& item) {
        if (size == capacity && !grow()) return false;
        (*this)[size++] = item;
        return true;
    }

    Item takeOldest() {
        Item item = (*this)[0];
        ++first;
        --size;
        return item;
    }

    bool grow() {
        Queue larger = {nullptr, capacity ? capacity * 2 : 256, 0, size};
        larger.items = static_cast<Item*>(os::allocate(larger.capacity * sizeof(Item)));
        if (!larger.items) return false;
        for (size_t i = 0; i < size; ++i) larger.items[i] = (*this)[i];
        if (items) os::deallocate(items, capacity * sizeof(Item));
        *this = larger;
        return true;
    }
};

}  // namespace
}  // namespace poolproof
