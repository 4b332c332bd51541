// The references that one autorelease pool owes a release, oldest first.
#pragma once

#include <algorithm>
#include <deque>

#include "defect.h"
#include "flavour.h"
#include "ref.h"

namespace STANDIN_NAMESPACE {

class Entries {
public:
    bool empty() const { return objects_.empty(); }

    bool contains(Counted* object) const { return std::count(objects_.begin(), objects_.end(), object) > 0; }

    void add(Counted* object) {
        if (planted(Defect::MergedEntry) && contains(object)) return;
        objects_.push_back(object);
        ++object->entries_;
    }

    void dropAllOf(Counted* object) {
        if (object->entries_ == 0) return;
        objects_.erase(std::remove(objects_.begin(), objects_.end(), object), objects_.end());
    }

    // Takes each entry out before releasing it, because a destructor may add or drop others.
    void releaseUntilEmpty() {
        const bool newestFirst = (kRules == Rules::V2_2) != planted(Defect::DrainOrder);
        while (!empty()) {
            Counted* next = newestFirst ? objects_.back() : objects_.front();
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
    std::deque<Counted*> objects_;
};

}  // namespace STANDIN_NAMESPACE
