#include "cocos2d.h"

using namespace cocos2d;

struct Ship : Ref {};
Ref** fleet;

int main(int arguments, char**) {
    new AutoreleasePool(0);
    Ref* ship = new Ship;
    ship->retain();
    ship->autorelease();
    {
        AutoreleasePool inner("inner");
        inner.addObject(ship);
    }
    if (arguments > 1) fleet = ccArrayOf((new Ship)->autorelease());
    PoolManager::destroyInstance();
    if (arguments > 1) fleet[0]->retain();
}
