// Autorelease pools with the interface of 2.2, where the manager opens and closes them.
#pragma once

#include <deque>

#include "entries.h"

namespace cocos2d {

class CCAutoreleasePool : public CCObject {
public:
    CCAutoreleasePool();
    ~CCAutoreleasePool() override;

    void addObject(CCObject* object);
    void removeObject(CCObject* object);
    void clear();

private:
    Entries owed_;
};

class CCPoolManager {
public:
    static CCPoolManager* sharedPoolManager();
    static void purgePoolManager();

    CCPoolManager();
    ~CCPoolManager();

    void finalize();
    void push();
    void pop();
    void addObject(CCObject* object);
    void removeObject(CCObject* object);

private:
    // Private as in 2.2, so that the adapter has to reach it in the same way.
    CCAutoreleasePool* getCurReleasePool();
    void dropInnermost();

    std::deque<CCAutoreleasePool*> pools_;
};

}  // namespace cocos2d
