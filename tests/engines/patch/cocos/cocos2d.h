// An engine without hooks. Its files are written in the many ways that forks write theirs.
#pragma once

#include <vector>

#define COCOS2D_VERSION 0x00031702
#define NS_CC_BEGIN namespace cocos2d {
#define NS_CC_END }

NS_CC_BEGIN

class Ref {
public:
    Ref();
    virtual ~Ref();
    void retain();
    void retain(int times);
    void release();
    Ref* autorelease();
    unsigned getReferenceCount() const { return count_; }

private:
    unsigned count_;
    int script_;
};

class AutoreleasePool {
public:
    AutoreleasePool();
    explicit AutoreleasePool(const char* name);
    explicit AutoreleasePool(int);
    ~AutoreleasePool();
    void addObject(Ref* object);
    void clear();

private:
    const char* name_;
    AutoreleasePool* outer_;
    std::vector<Ref*> objects_;
};

struct PoolManager {
    static AutoreleasePool* current;
    static void destroyInstance();
};

Ref** ccArrayOf(Ref* object);

NS_CC_END
