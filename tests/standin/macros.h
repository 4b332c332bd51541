// The engine's shorthands for counting.
#pragma once

#define CREATE_FUNC(Type)          \
    static Type* create() {        \
        Type* made = new Type();   \
        if (!made->init()) {       \
            delete made;           \
            return nullptr;        \
        }                          \
        made->autorelease();       \
        return made;               \
    }

#define CC_SAFE_RETAIN(object) ((object) ? (object)->retain() : void())
#define CC_SAFE_RELEASE(object) ((object) ? (object)->release() : void())
#define CC_SAFE_RELEASE_NULL(object) (CC_SAFE_RELEASE(object), void((object) = nullptr))
