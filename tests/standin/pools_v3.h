// Autorelease pools with the interface of 3.x and Axmol, where a pool is open while it exists.
#pragma once

#include <string>

#include "entries.h"

#if defined(AX_VERSION) && __cplusplus >= 201703L
#include <string_view>
#define STANDIN_POOL_NAME std::string_view
#else
#define STANDIN_POOL_NAME const std::string&
#endif

namespace STANDIN_NAMESPACE {

class STANDIN_DLL AutoreleasePool {
public:
    AutoreleasePool();
    AutoreleasePool(STANDIN_POOL_NAME name);
    ~AutoreleasePool();

    void addObject(Counted* object);
    void clear();
    bool contains(Counted* object) const;

private:
    friend class PoolManager;
    AutoreleasePool* outer_ = nullptr;
    Entries owed_;
};

class STANDIN_DLL PoolManager {
public:
    static PoolManager* getInstance();
    static void destroyInstance();

    AutoreleasePool* getCurrentPool() const;
    bool isObjectInPools(Counted* object) const;

private:
    friend class AutoreleasePool;
    ~PoolManager();
    void push(AutoreleasePool* pool);

    AutoreleasePool* innermost_ = nullptr;
};

}  // namespace STANDIN_NAMESPACE
