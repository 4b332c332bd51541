// The retaining container, under the method names of 2.2 and of later versions.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "defect.h"
#include "retaining_list.h"

namespace standin {

inline void eraseItem(RetainingList& items, Ref* item) {
    RetainingList::Position position = items.find(item);
    if (position == items.elements.end()) return;
    if (planted(Defect::AbortOnErase)) {
        std::fputs("stand-in: planted abort in erase\n", stderr);
        std::abort();
    }
    if (planted(Defect::EraseLast)) {
        position = std::find(items.elements.rbegin(), items.elements.rend(), item).base() - 1;
    }
    items.releaseAt(position);
}

inline void addItem(RetainingList& items, Ref* item) {
    if (planted(Defect::Bystander) && !items.elements.empty()) items.elements.front()->retain();
    items.append(item);
}

class Array {
public:
    void addObject(Ref* item) { addItem(items_, item); }
    void removeObject(Ref* item) { eraseItem(items_, item); }
    void removeAllObjects() { items_.releaseAll(); }

private:
    RetainingList items_;
};

template <class Pointer>
class Vector {
public:
    void pushBack(Pointer item) { addItem(items_, item); }
    void eraseObject(Pointer item) { eraseItem(items_, item); }
    void clear() { items_.releaseAll(); }

private:
    RetainingList items_;
};

}  // namespace standin
