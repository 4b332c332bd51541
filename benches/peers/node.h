// The engine's design, with no checks.
//
// -DTUNED gives it a free list for each size, and intrusive sibling links. -DLAST_TO_FIRST releases
// pool entries and children in the order of 2.2.
#pragma once
#include <algorithm>
#include <cstddef>
#include <vector>

#include "workloads.h"

namespace {

#ifdef LAST_TO_FIRST
constexpr bool lastToFirst = true;
#else
constexpr bool lastToFirst = false;
#endif

#ifdef TUNED
struct FreeBlock {
    FreeBlock* next;
};

// By size in words.
FreeBlock* freeLists[64];
#endif

class Counted {
public:
    virtual ~Counted() = default;
    void retain() { ++count; }
    void release() {
        if (--count == 0) delete this;
    }

#ifdef TUNED
    static void* operator new(size_t size) {
        FreeBlock* block = freeLists[size / 8];
        if (!block) return ::operator new(size);
        freeLists[size / 8] = block->next;
        return block;
    }

    static void operator delete(void* memory, size_t size) {
        freeLists[size / 8] = new (memory) FreeBlock{freeLists[size / 8]};
    }
#endif

private:
    unsigned count = 1;
};

template <class Item, class Visit>
void inOrderOfRelease(const std::vector<Item>& items, Visit visit) {
    if (lastToFirst) {
        std::for_each(items.rbegin(), items.rend(), visit);
    } else {
        std::for_each(items.begin(), items.end(), visit);
    }
}

// 32 bytes.
struct Body {
    uint64_t serial, life, position, velocity;
};

class Node : public Counted {
public:
    explicit Node(uint64_t serial) : body{serial, 1, serial >> 1, 2} {}
    explicit Node(const Body& body) : body(body) {}

    ~Node() override {
        enterInChecksum(body.serial ^ body.position);
        releaseChildren();
    }

    void addChild(Node* child) {
        child->retain();
        child->parent = this;
        link(child);
    }

    void removeChild(Node* child) {
        unlink(child);
        disown(child);
    }

    void removeFromParent() { parent->removeChild(this); }

    Body body;

private:
    static void disown(Node* child) {
        child->parent = nullptr;
        child->release();
    }

    Node* parent = nullptr;

#ifdef TUNED
    void link(Node* child) {
        child->previous = last;
        child->next = nullptr;
        (last ? last->next : first) = child;
        last = child;
    }

    void unlink(Node* child) {
        (child->previous ? child->previous->next : first) = child->next;
        (child->next ? child->next->previous : last) = child->previous;
    }

    void releaseChildren() {
        for (Node* child = lastToFirst ? last : first; child;) {
            Node* following = lastToFirst ? child->previous : child->next;
            disown(child);
            child = following;
        }
    }

    Node *first = nullptr, *last = nullptr;
    // Meaningless without a parent.
    Node *previous, *next;

public:
    template <class Visit>
    void forEachChild(Visit visit) {
        for (Node* child = first; child; child = child->next) visit(child);
    }
#else
    void link(Node* child) { children.push_back(child); }
    void unlink(Node* child) { children.erase(std::find(children.begin(), children.end(), child)); }
    void releaseChildren() {
        inOrderOfRelease(children, [](Node* child) { disown(child); });
    }

    std::vector<Node*> children;

public:
    template <class Visit>
    void forEachChild(Visit visit) {
        for (Node* child : children) visit(child);
    }
#endif
};

std::vector<Counted*> pool;

template <class Object>
Object* autoreleased(Object* object) {
    pool.push_back(object);
    return object;
}

void drain() {
    inOrderOfRelease(pool, [](Counted* entry) { entry->release(); });
    pool.clear();
}

}  // namespace
