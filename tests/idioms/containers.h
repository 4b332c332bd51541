// Retained pointers in standard containers and C arrays.
#pragma once

#include <cstdlib>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "idiom.h"

struct Releaser {
    void operator()(Ref* object) const { object->release(); }
};

// Each level replaces the value of each key.
class StdMap : public Idiom {
public:
    ~StdMap() override {
        for (const auto& entry : equipment_) entry.second->release();
    }

private:
    void beginLevel(Scene*, int) override {
        for (const char* name : {"helmet", "sword", "boots"}) {
            Ref*& slot = equipment_[name];
            CC_SAFE_RELEASE(slot);
            slot = Item<StdMap>::create();
            slot->retain();
        }
    }

    std::map<std::string, Ref*> equipment_;
};

class StdList : public Idiom {
    using Buff = Item<StdList>;

    void step(Scene*, int frame) override {
        if (frame % 4 == 0) buffs_.push_back(new Buff());
        for (auto buff = buffs_.begin(); buff != buffs_.end();) {
            if (++(*buff)->value < 10) {
                ++buff;
            } else {
                (*buff)->release();
                buff = buffs_.erase(buff);
            }
        }
    }

    void endLevel() override {
        for (Buff* buff : buffs_) buff->release();
        buffs_.clear();
    }

    std::list<Buff*> buffs_;
};

// The keys are never used again, but the entries go with the level.
class StdUnorderedMap : public Idiom {
    void step(Scene* level, int frame) override {
        if (frame % 10) return;
        Sprite* enemy = Sprite::create("enemy.png");
        enemy->retain();
        enemies_[++lastId_] = enemy;
        level->addChild(enemy);
    }

    void endLevel() override {
        for (const auto& entry : enemies_) entry.second->release();
        enemies_.clear();
    }

    std::unordered_map<int, Sprite*> enemies_;
    int lastId_ = 0;
};

// clear() leaves pointers to dead objects in the spare capacity.
class StdVector : public Idiom {
    void step(Scene*, int frame) override {
        if (frame % 5) return;
        waypoints_.push_back(Item<StdVector>::create());
        waypoints_.back()->retain();
    }

    void endLevel() override {
        for (Ref* waypoint : waypoints_) waypoint->release();
        waypoints_.clear();
    }

    std::vector<Ref*> waypoints_;
};

// Two owners share one reference.
class SharedPtrWithDeleter : public Idiom {
    void beginLevel(Scene*, int) override {
        Ref* map = Item<SharedPtrWithDeleter>::create();
        map->retain();
        current_.reset(map, Releaser());
    }

    void enterPause(Scene*) override { preview_ = current_; }
    void endLevel() override { current_.reset(); }

    std::shared_ptr<Ref> current_, preview_;
};

class UniquePtrWithDeleter : public Idiom {
    void enterMenu(Scene*, int) override { offer_.reset(new Item<UniquePtrWithDeleter>()); }

    std::unique_ptr<Ref, Releaser> offer_;
};

class MallocArray : public Idiom {
    void step(Scene*, int frame) override {
        if (frame % 6) return;
        tiles_ = static_cast<Ref**>(std::realloc(tiles_, (count_ + 1) * sizeof(Ref*)));
        if (!tiles_) std::abort();
        tiles_[count_] = Item<MallocArray>::create();
        tiles_[count_++]->retain();
    }

    void endLevel() override {
        while (count_ > 0) tiles_[--count_]->release();
        std::free(tiles_);
        tiles_ = nullptr;
    }

    Ref** tiles_ = nullptr;
    std::size_t count_ = 0;
};

// Each link holds the next, and points back to the one before without a reference.
class LinkedChain : public Idiom {
    struct Segment : Ref {
        RefPtr<Segment> next;
        Segment* previous = nullptr;
    };

    void beginLevel(Scene*, int) override {
        head_.weakAssign(new Segment());
        Segment* tail = head_;
        for (int i = 0; i < 5; ++i, tail = tail->next) {
            tail->next.weakAssign(new Segment());
            tail->next->previous = tail;
        }
    }

    RefPtr<Segment> head_;
};
