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

// A hash table whose keys are never 0 and never removed. An insertion may move every value.
template <typename Value>
struct Table {
    struct Slot {
        uint64_t key;
        Value value;
    };
    Slot* slots;
    size_t capacity, size;

    Value* find(uint64_t key) const {
        if (!slots) return nullptr;
        Slot* slot = slotFor(key);
        return slot->key ? &slot->value : nullptr;
    }

    // The key's value, all zeros if it is new; null if memory has run out.
    Value* insert(uint64_t key) {
        if (size >= capacity / 2 && !grow()) return nullptr;
        Slot* slot = slotFor(key);
        if (!slot->key) ++size;
        slot->key = key;
        return &slot->value;
    }

    Slot* slotFor(uint64_t key) const {
        size_t index = static_cast<size_t>(key * 0x9E3779B97F4A7C15ull >> 32) & (capacity - 1);
        while (slots[index].key && slots[index].key != key) index = (index + 1) & (capacity - 1);
        return &slots[index];
    }

    bool grow() {
        Table larger = {nullptr, capacity ? capacity * 2 : 1024, size};
        larger.slots = static_cast<Slot*>(os::allocate(larger.capacity * sizeof(Slot)));
        if (!larger.slots) return false;
        for (size_t i = 0; i < capacity; ++i) {
            if (slots[i].key) *larger.slotFor(slots[i].key) = slots[i];
        }
        if (slots) os::deallocate(slots, capacity * sizeof(Slot));
        *this = larger;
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
