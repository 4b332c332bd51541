// What all idioms share.
#pragma once

#include "cocos2d.h"

using namespace cocos2d;

const int kLevels = 8;
const int kLevelFrames = 60;  // not counting the pause

inline Director* director() { return Director::getInstance(); }

// Uncounted. One of each is made before the first menu and destroyed before the Director.
class Idiom {
public:
    virtual ~Idiom() {}
    virtual void enterMenu(Scene*, int /*levelsPlayed*/) {}
    virtual void beginLevel(Scene*, int /*number, from 1*/) {}
    virtual void step(Scene*, int /*frame, from 1*/) {}
    virtual void enterPause(Scene*) {}
    virtual void endLevel() {}
};

// A counted object whose type names its idiom, so that a warning does too.
template <class Owner>
class Item : public Ref {
public:
    CREATE_FUNC(Item)
    bool init() { return true; }
    int value = 0;
};

// Adds a node that does all the work to each level.
template <class Part>
class InEachLevel : public Idiom {
    void beginLevel(Scene* level, int) override { level->addChild(Part::create()); }
};
