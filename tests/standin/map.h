// A dictionary that holds one reference to each value.
#pragma once

#include <map>

#include "ref.h"

namespace STANDIN_NAMESPACE {

template <class Key, class Pointer>
class Map {
public:
    Map() = default;
    Map(const Map&) = delete;
    Map& operator=(const Map&) = delete;
    ~Map() { clear(); }

    Pointer at(const Key& key) const {
        const auto found = values_.find(key);
        return found == values_.end() ? nullptr : found->second;
    }

    void insert(const Key& key, Pointer value) {
        if (kRules == Rules::V3_0) erase(key);  // too early, as in 3.2
        value->retain();
        erase(key);
        values_[key] = value;
    }

    void erase(const Key& key) {
        Pointer value = at(key);
        if (!value) return;
        values_.erase(key);
        value->release();
    }

    void clear() {
        std::map<Key, Pointer> leaving;
        leaving.swap(values_);
        for (const auto& entry : leaving) entry.second->release();
    }

private:
    std::map<Key, Pointer> values_;
};

}  // namespace STANDIN_NAMESPACE
