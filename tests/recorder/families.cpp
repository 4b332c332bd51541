// A frame, a nested pool and a shutdown on the stand-in engine, in each family's words.
#include <cocos2d.h>

using namespace STANDIN_NAMESPACE;

struct Ship : Counted {};

int main() {
    (new Ship)->autorelease();
#ifdef STANDIN_2_2
    CCPoolManager::sharedPoolManager()->pop();
    CCPoolManager::sharedPoolManager()->push();
    (new Ship)->autorelease();
    CCPoolManager::sharedPoolManager()->pop();
    (new Ship)->autorelease();
    CCPoolManager::purgePoolManager();
#else
    PoolManager::getInstance()->getCurrentPool()->clear();
    {
        AutoreleasePool nested;
        (new Ship)->autorelease();
    }
    (new Ship)->autorelease();
    PoolManager::destroyInstance();
#endif
}
