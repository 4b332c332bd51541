#include "cocos2d.h"
#include <stdlib.h>

NS_CC_BEGIN

Ref** ccArrayOf(Ref* object)
{
    Ref** array = (Ref**)malloc(sizeof object);
    *array = object;
    return array;
}

NS_CC_END
