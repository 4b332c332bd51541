// The game's own factories and helpers, which many callers share.
#pragma once

#include "bug.h"
#include "engine.h"

// Autoreleased, like the result of `create`.
inline Sprite* makeSpark(int position) {
    Sprite* spark = new Sprite();
    spark->initWithFile("spark.png");
    spark->setPosition(position);
    spark->autorelease();
    return spark;
}

inline void fadeAway(Node* node) {
    Action* remove = CallFunc::create([node] { node->removeFromParent(); });
    node->runAction(Sequence::create(MoveBy::create(2, 4), remove));
}

template <class T>
void assignRetained(T*& slot, T* value) {
    CC_SAFE_RETAIN(value);
    CC_SAFE_RELEASE(slot);
    slot = value;
}

inline void moveToLayer(Node* node, Node* layer) {
    node->retain();
    node->removeFromParent();
    layer->addChild(node);
    node->release();
}

inline void explode(Node* layer, int position) {
    for (int i = 0; i < 3; ++i) {
        Sprite* spark = makeSpark(position + i);
        layer->addChild(spark);
        fadeAway(spark);
    }
}
