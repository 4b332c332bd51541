// Holders that a pointer scan can miss. Each makes an object in add() and releases all when it dies.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <deque>
#include <vector>

#include "idiom.h"

template <class Use>
class TaggedPointer {
public:
    ~TaggedPointer() {
        for (std::uintptr_t word : words_) reinterpret_cast<Ref*>(word & ~kTagBits)->release();
    }

    void add() {
        Ref* item = Item<TaggedPointer>::create();
        item->retain();
        words_.push_back(reinterpret_cast<std::uintptr_t>(item) | (1 + words_.size() % kTagBits));
    }

private:
    static const std::uintptr_t kTagBits = alignof(Ref) - 1;
    std::vector<std::uintptr_t> words_;
};

// The base has no virtual table, and a pointer to it points into the middle of the object.
template <class Use>
class PlainBasePointer {
public:
    ~PlainBasePointer() {
        for (Body* body : bodies_) static_cast<Crate*>(body)->release();
    }

    void add() { bodies_.push_back(new Crate()); }

private:
    struct Body {
        double mass = 1, speed = 0;
    };
    struct Crate : Item<PlainBasePointer>, Body {};
    std::vector<Body*> bodies_;
};

// It grows at both ends, so it has more than one block and starts in the middle of the first.
template <class Use>
class Deque {
public:
    ~Deque() {
        for (Ref* item : items_) item->release();
    }

    void add() {
        Ref* item = Item<Deque>::create();
        item->retain();
        items_.insert(items_.size() % 2 ? items_.begin() : items_.end(), item);
    }

private:
    std::deque<Ref*> items_;
};

// No pointer is aligned in a block of up to seven records.
template <class Use>
class PackedStruct {
public:
    ~PackedStruct() {
        for (const Record& record : records_) record.item->release();
    }

    void add() {
        Ref* item = Item<PackedStruct>::create();
        item->retain();
        records_.push_back(Record{'i', item});
    }

private:
    struct __attribute__((packed)) Record {
        char kind;
        Ref* item;
    };
    std::vector<Record> records_;
};

// The slots are the main thread's, and each Use has its own.
template <class Use>
class ThreadLocal {
public:
    ~ThreadLocal() {
        for (Ref*& slot : slots_) CC_SAFE_RELEASE_NULL(slot);
    }

    void add() {
        Ref*& slot = slots_[next_++ % kSlots];
        CC_SAFE_RELEASE(slot);
        slot = Item<ThreadLocal>::create();
        slot->retain();
    }

private:
    static const int kSlots = 8;
    static thread_local Ref* slots_[kSlots];
    int next_ = 0;
};

template <class Use>
thread_local Ref* ThreadLocal<Use>::slots_[kSlots];

template <class Use>
class MappedArena {
public:
    MappedArena() {
        void* memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) std::abort();
        slots_ = static_cast<Ref**>(memory);
    }

    ~MappedArena() {
        while (used_ > 0) slots_[--used_]->release();
        munmap(slots_, kBytes);
    }

    void add() {
        if (used_ == kBytes / sizeof(Ref*)) return;
        slots_[used_] = Item<MappedArena>::create();
        slots_[used_++]->retain();
    }

private:
    static const std::size_t kBytes = 1 << 16;
    Ref** slots_;
    std::size_t used_ = 0;
};

// The handle is the object's distance from a fixed address, as a script bridge might give out.
template <class Use>
class IntegerHandle {
public:
    ~IntegerHandle() {
        for (std::uintptr_t handle : handles_) reinterpret_cast<Ref*>(origin() + handle)->release();
    }

    void add() {
        Ref* item = Item<IntegerHandle>::create();
        item->retain();
        handles_.push_back(reinterpret_cast<std::uintptr_t>(item) - origin());
    }

private:
    std::uintptr_t origin() const { return reinterpret_cast<std::uintptr_t>(this); }
    std::vector<std::uintptr_t> handles_;
};

// Masked against cheat tools that search the game's memory.
template <class Use>
class XoredPointer {
public:
    ~XoredPointer() {
        for (std::uintptr_t word : words_) reinterpret_cast<Ref*>(word ^ kMask)->release();
    }

    void add() {
        Ref* item = Item<XoredPointer>::create();
        item->retain();
        words_.push_back(reinterpret_cast<std::uintptr_t>(item) ^ kMask);
    }

private:
    static const std::uintptr_t kMask = UINTPTR_MAX / 3;
    std::vector<std::uintptr_t> words_;
};
