// The least engine that the recorder accepts: one pool constructor, and no destroyInstance.
// Unlike the stand-in's, its objects can be copied, as the real engine's can.
#pragma once

#include <vector>

#define COCOS2D_VERSION 0x00031702

namespace cocos2d {

class Ref {
public:
    Ref();
    Ref(const Ref&) = default;
    virtual ~Ref();
    void retain();
    void release();
    Ref* autorelease();
    unsigned getReferenceCount() const;

private:
    unsigned count_;
};

class AutoreleasePool {
public:
    AutoreleasePool();
    ~AutoreleasePool();
    void addObject(Ref* object);
    void clear();

private:
    std::vector<Ref*> objects_;
    AutoreleasePool* outer_;
};

class PoolManager {
public:
    static PoolManager* getInstance();
    AutoreleasePool* getCurrentPool() const;
};

}  // namespace cocos2d
