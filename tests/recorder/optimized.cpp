// Small games whose lines an optimizer would merge or leave out. The first argument names one.
#include <string.h>

#include "cocos2d.h"

using namespace cocos2d;

#define APART __attribute__((noinline))

template <int Kind>
struct Unit : Ref {
    APART bool init() { return getReferenceCount() == 1; }

    __attribute__((always_inline)) static Unit* create() {
        Unit* unit = new Unit;
        if (unit->init()) {
            unit->autorelease();
            return unit;
        }
        delete unit;
        return nullptr;
    }
};

// The cases end in equal code.
APART Ref* spawn(char kind) {
    Ref* unit = nullptr;
    switch (kind) {
    case 'a':
        unit = Unit<0>::create();
        unit->release();  // guilty: a
        break;
    case 'b':
        unit = Unit<1>::create();
        unit->release();  // guilty: b
        break;
    case 'c':
        unit = Unit<2>::create();
        unit->release();  // guilty: c
        break;
    }
    return unit;
}

// The two functions are equal.
APART static int dropFirst(Ref* unit) {
    unit->release();  // guilty: first
    return 1;
}

APART static int dropSecond(Ref* unit) {
    unit->release();  // guilty: second
    return 1;
}

// A correct game, whose copies no constructor announces.
struct Deck : Ref {
    explicit Deck(const Unit<0>& model) : card(new Unit<0>(model)) {
        card->autorelease();
        card->retain();
    }
    ~Deck() { card->release(); }
    Ref* card;
};

APART void clones() {
    Unit<0>* model = new Unit<0>;
    for (int i = 0; i < 10; ++i) {
        (new Deck(*model))->autorelease();
        (new Unit<0>(*model))->autorelease();
        (new Unit<0>(*model))->release();
    }
    model->release();
}

int main(int, char** argv) {
    if (strcmp(argv[1], "clones") == 0) {
        clones();
    } else if (strcmp(argv[1], "first") == 0) {
        dropFirst(Unit<0>::create());
    } else if (strcmp(argv[1], "second") == 0) {
        dropSecond(Unit<0>::create());
    } else {
        spawn(argv[1][0]);
    }
    PoolManager::getInstance()->getCurrentPool()->clear();
}
