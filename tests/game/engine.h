// The names that the game uses, on every flavour of the stand-in engine.
#pragma once

#include "cocos2d.h"

using namespace STANDIN_NAMESPACE;

#ifdef STANDIN_2_2
using Ref = CCObject;

struct AutoreleasePool {
    AutoreleasePool() { CCPoolManager::sharedPoolManager()->push(); }
    ~AutoreleasePool() { CCPoolManager::sharedPoolManager()->pop(); }
};
#elif defined(STANDIN_AXMOL)
using Ref = Object;
#endif

inline Director* director() { return Director::getInstance(); }
