// The references that one autorelease pool owes a release, oldest first.
#pragma once

#include <algorithm>
#include <deque>

#include "defect.h"
#include "flavour.h"
#include "ref.h"

namespace standin {

class Entries {
public:
    bool empty() const { return objects_.empty(); }

    void add(Ref* object) {
        if (planted(Defect::MergedEntry) && std::count(objects_.begin(), objects_.end(), object)) return;
        objects_.push_back(object);
        ++object->entries_;
    }

    void dropAllOf(Ref* object) {
        if (object->entries_ == 0) return;
        objects_.erase(std::remove(objects_.begin(), objects_.end(), object), objects_.end());
    }

    // Takes each entry out before releasing it, because a destructor may add or drop others.
    void releaseUntilEmpty() {
        const bool newestFirst = (kRules == Rules::V2_2) != planted(Defect::DrainOrder);
        while (!empty()) {
            Ref* next = newestFirst ? objects_.back() : objects_.front();
            newestFirst ? objects_.pop_back() : objects_.pop_front();
            --next->entries_;
            next->release();
        }
    }

    Entries takeAll() {
        Entries taken;
        taken.objects_.swap(objects_);
        return taken;
    }

private:
    std::deque<Ref*> objects_;
};

}  // namespace standin
