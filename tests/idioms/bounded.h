// Things that grow for a while and then stop.
#pragma once

#include <algorithm>
#include <deque>
#include <list>
#include <queue>
#include <unordered_map>
#include <utility>
#include <vector>

#include "idiom.h"

// Each of the first five levels brings three new animations. The cache is never emptied.
class FillingCache : public Idiom {
    static Ref* animation(int key) {
        static auto* cache = new std::unordered_map<int, Ref*>();
        Ref*& entry = (*cache)[key];
        if (!entry) {
            entry = Item<FillingCache>::create();
            entry->retain();
        }
        return entry;
    }

    void beginLevel(Scene*, int number) override {
        for (int key = 0; key < 3 * std::min(number, 5); ++key) animation(key);
    }
};

// The engine's own cache, with one texture for each of four worlds.
class WorldTextures : public Idiom {
    void beginLevel(Scene* level, int number) override {
        level->addChild(Sprite::create("world" + std::to_string(number % 4) + ".png"));
    }
};

// The last five results, at one a level.
class BoundedHistory : public Idiom {
    void endLevel() override {
        results_.pushBack(Item<BoundedHistory>::create());
        if (results_.size() > 5) results_.erase(0);
    }

    Vector<Ref*> results_;
};

// Full in the fourth level.
class RingBuffer : public Idiom {
public:
    ~RingBuffer() override {
        for (Ref* snapshot : slots_) CC_SAFE_RELEASE(snapshot);
    }

private:
    void step(Scene*, int frame) override {
        if (frame % 2) return;
        Ref*& slot = slots_[next_++ % kSlots];
        CC_SAFE_RELEASE(slot);
        slot = new Item<RingBuffer>();
    }

    static const int kSlots = 100;
    Ref* slots_[kSlots] = {};
    int next_ = 0;
};

class LruCache : public Idiom {
    using Entry = std::pair<int, RefPtr<Ref>>;

    void use(int key) {
        const auto found = std::find_if(entries_.begin(), entries_.end(),
                                        [key](const Entry& entry) { return entry.first == key; });
        if (found != entries_.end()) return entries_.splice(entries_.begin(), entries_, found);
        entries_.emplace_front(key, Item<LruCache>::create());
        if (entries_.size() > 10) entries_.pop_back();
    }

    void beginLevel(Scene*, int number) override {
        for (int key : {0, 3 * number, 3 * number + 1, 3 * number + 2}) use(key);
    }

    std::list<Entry> entries_;
};

// It keeps each bullet that it ever made. The peak rises until the fourth level.
class ObjectPool : public Idiom {
    void beginLevel(Scene*, int number) override { peak_ = 6 * std::min(number, 4); }

    void step(Scene* level, int) override {
        if (flying_.size() == peak_) recycleOldest();
        if (idle_.empty()) idle_.pushBack(Sprite::create("bullet.png"));
        flying_.push_back(idle_.back());
        level->addChild(idle_.back());
        idle_.popBack();
    }

    void endLevel() override {
        while (!flying_.empty()) recycleOldest();
    }

    void recycleOldest() {
        idle_.pushBack(flying_.front());
        flying_.front()->removeFromParent();
        flying_.pop_front();
    }

    Vector<Sprite*> idle_;
    std::deque<Sprite*> flying_;  // The level owns these.
    std::size_t peak_ = 0;
};

// A tree a frame up to forty, and then the oldest scrolls away for each new one.
class Scenery : public Node {
public:
    CREATE_FUNC(Scenery)

    bool init() override {
        scheduleUpdate();
        return true;
    }

    void update() override {
        if (!isRunning()) return;
        addChild(Sprite::create("tree.png"));
        if (getChildrenCount() > 40) removeChild(getChildren().at(0));
    }
};

// The burst in a level's last frame waits through the menu.
class BurstQueue : public Idiom {
public:
    ~BurstQueue() override {
        while (!messages_.empty()) handleOne();
    }

private:
    void step(Scene*, int frame) override {
        for (int i = 0; i < 2 && !messages_.empty(); ++i) handleOne();
        if (frame % 20) return;
        for (int i = 0; i < 30; ++i) messages_.push(new Item<BurstQueue>());
    }

    void handleOne() {
        messages_.front()->release();
        messages_.pop();
    }

    std::queue<Ref*> messages_;
};

// Events gather in each level, and all but the newest three are sent at the menu.
class BatchedEvents : public Idiom {
    void step(Scene*, int) override { events_.pushBack(Item<BatchedEvents>::create()); }

    void enterMenu(Scene*, int) override {
        while (events_.size() > 3) events_.erase(0);
    }

    Vector<Ref*> events_;
};
