// The header that the adapter includes when it is told that the engine is Axmol.
#pragma once

#include "cocos2d.h"
