// A stand-in for the engine's main header. It is not cocos2d-x: see README.md.
#pragma once

#include "container.h"
#include "flavour.h"
#include "node.h"
#include "pools.h"

#if defined(STANDIN_2_2)

#define COCOS2D_VERSION 0x00020100
namespace cocos2d {
using CCObject = standin::Ref;
using CCNode = standin::Node;
using CCArray = standin::Array;
using CCAutoreleasePool = standin::AutoreleasePool;
using CCPoolManager = standin::PoolManager;
}  // namespace cocos2d

#elif defined(STANDIN_AXMOL) || defined(STANDIN_AXMOL_REF)

// Axmol defines both.
#define COCOS2D_VERSION 0x00040000
namespace ax {
#if defined(STANDIN_AXMOL_REF)
#define AX_VERSION 0x00020102
using standin::Ref;
#else
#define AX_VERSION 0x00020201
using Object = standin::Ref;
#endif
using standin::AutoreleasePool;
using standin::Node;
using standin::PoolManager;
using standin::Vector;
}  // namespace ax

#else

#if defined(STANDIN_3_2)
#define COCOS2D_VERSION 0x00030200
#else
#define COCOS2D_VERSION 0x00031702
#endif
namespace cocos2d {
using standin::AutoreleasePool;
using standin::Node;
using standin::PoolManager;
using standin::Ref;
using standin::Vector;
}  // namespace cocos2d

#endif
