// An ordered list that holds one reference to each element, behind containers and child lists.
#pragma once

#include <algorithm>
#include <vector>

#include "flavour.h"
#include "ref.h"

namespace standin {

struct RetainingList {
    using Position = std::vector<Ref*>::iterator;

    ~RetainingList() { releaseAll(); }

    void append(Ref* element) {
        element->retain();
        elements.push_back(element);
    }

    // By pointer, because iterators are slow without optimization.
    Position find(Ref* element) {
        Ref** const first = elements.data();
        return elements.begin() + (std::find(first, first + elements.size(), element) - first);
    }

    // For an element that is listed at most once.
    Position findOnly(Ref* element) {
        return !elements.empty() && elements.back() == element ? elements.end() - 1 : find(element);
    }

    // The release comes last, because it may destroy this list.
    void releaseAt(Position position) {
        Ref* element = *position;
        elements.erase(position);
        element->release();
    }

    void releaseAll() {
        std::vector<Ref*> leaving;
        leaving.swap(elements);
        if (kRules == Rules::V2_2) std::reverse(leaving.begin(), leaving.end());
        for (Ref* element : leaving) element->release();
    }

    std::vector<Ref*> elements;
};

}  // namespace standin
