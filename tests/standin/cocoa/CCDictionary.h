// The dictionary of 2.2, which releases in the order of insertion, and 2.2's retaining setter.
#pragma once

#include <list>
#include <string>

#include "../ref.h"

#define CC_SYNTHESIZE_RETAIN(Type, member, Name) \
private:                                         \
    Type member;                                 \
                                                 \
public:                                          \
    void set##Name(Type given) {                 \
        if (given) given->retain();              \
        if (member) member->release();           \
        member = given;                          \
    }

namespace cocos2d {

class CCDictionary : public CCObject {
public:
    ~CCDictionary() override { removeAllObjects(); }

    // A key that gets another value moves to the end.
    void setObject(CCObject* value, const std::string& key) {
        const Place place = find(key);
        if (place != entries_.end() && place->value == value) return;
        value->retain();
        entries_.push_back(Entry{key, value});
        if (place != entries_.end()) remove(place);
    }

    void removeObjectForKey(const std::string& key) {
        const Place place = find(key);
        if (place != entries_.end()) remove(place);
    }

    void removeAllObjects() {
        while (!entries_.empty()) remove(entries_.begin());
    }

private:
    struct Entry {
        std::string key;
        CCObject* value;
    };
    using Place = std::list<Entry>::iterator;

    Place find(const std::string& key) {
        Place place = entries_.begin();
        while (place != entries_.end() && place->key != key) ++place;
        return place;
    }

    void remove(Place place) {
        CCObject* const value = place->value;
        entries_.erase(place);
        value->release();
    }

    std::list<Entry> entries_;
};

}  // namespace cocos2d
