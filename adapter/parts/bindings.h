// ---- Bindings: with the next part, all that a fork with other names has to edit ----

namespace engine {

#if defined(POOLPROOF_COCOS2)

using Object = cocos2d::CCObject;
using Pool = cocos2d::CCAutoreleasePool;
using PoolManager = cocos2d::CCPoolManager;

// 2.2 keeps its current pool private. An explicit instantiation may name a private member, which
// reaches the pool without a change to the engine.
using PoolGetter = Pool* (PoolManager::*)();
PoolGetter currentPoolGetter();
template <PoolGetter getter>
struct ExposeCurrentPool {
    friend PoolGetter currentPoolGetter() { return getter; }
};
template struct ExposeCurrentPool<&PoolManager::getCurReleasePool>;

Pool* currentPool() { return (PoolManager::sharedPoolManager()->*currentPoolGetter())(); }

unsigned countOf(const Object& object) { return object.retainCount(); }
void push() { PoolManager::sharedPoolManager()->push(); }
bool canPop() { return true; }
void pop() { PoolManager::sharedPoolManager()->pop(); }
void drain() { currentPool()->clear(); }
void frame() { pop(); }

// A new 2.2 manager has no pool, and purging one that has none fails an assertion.
void ensurePool() { push(); }

void shutdown() {
    PoolManager::purgePoolManager();
    ensurePool();
}

#ifndef POOLPROOF_NO_NODES
using Node = cocos2d::CCNode;
Object* childAt(Node& node, std::size_t index) {
    return node.getChildren()->objectAtIndex(static_cast<unsigned>(index));
}
#endif

#ifndef POOLPROOF_NO_CONTAINERS
using Container = cocos2d::CCArray;
void insert(Container& container, Object* item) { container.addObject(item); }
void erase(Container& container, Object* item) { container.removeObject(item); }
void clear(Container& container) { container.removeAllObjects(); }
#endif

#ifdef POOLPROOF_MEMBERS
std::size_t sizeOf(Container& container) { return container.count(); }
Object* itemAt(Container& container, std::size_t index) {
    return container.objectAtIndex(static_cast<unsigned>(index));
}

using Map = cocos2d::CCDictionary;
void put(Map& map, const std::string& key, Object* value) { map.setObject(value, key); }
void eraseKey(Map& map, const std::string& key) { map.removeObjectForKey(key); }
void clear(Map& map) { map.removeAllObjects(); }

// 2.2 has no `RefPtr`. Its classes use this macro, and release the member in their destructors.
class Field {
public:
    Field() : value_(nullptr) {}
    virtual ~Field() {
        if (value_) value_->release();
    }
    CC_SYNTHESIZE_RETAIN(Object*, value_, Value)
};
void assign(Field& field, Object* value) { field.setValue(value); }
#endif

#else  // 3.x, 4.0 and Axmol

#if defined(POOLPROOF_AXMOL)
namespace api = ::ax;
// `Ref` before 2.1.3, and `Object` since. Under either name it is what a pool takes.
template <class Counted>
Counted takenBy(void (api::AutoreleasePool::*)(Counted*));
using Object = decltype(takenBy(&api::AutoreleasePool::addObject));
#else
namespace api = ::cocos2d;
using Object = api::Ref;
#endif

api::AutoreleasePool* basePool = nullptr;
api::AutoreleasePool* currentPool() { return api::PoolManager::getInstance()->getCurrentPool(); }

unsigned countOf(const Object& object) { return object.getReferenceCount(); }
// A pool's constructor and destructor put it on the manager's stack and take it off.
void push() { new api::AutoreleasePool(); }
bool canPop() { return currentPool() != basePool; }
void pop() { delete currentPool(); }
void drain() { currentPool()->clear(); }
void frame() { drain(); }
void ensurePool() { basePool = currentPool(); }

void shutdown() {
    api::PoolManager::destroyInstance();
    ensurePool();
}

#ifndef POOLPROOF_NO_NODES
using Node = api::Node;
Object* childAt(Node& node, std::size_t index) { return node.getChildren().at(index); }
#endif

#ifndef POOLPROOF_NO_CONTAINERS
using Container = api::Vector<Object*>;
void insert(Container& container, Object* item) { container.pushBack(item); }
void erase(Container& container, Object* item) { container.eraseObject(item); }
void clear(Container& container) { container.clear(); }
#endif

#ifdef POOLPROOF_MEMBERS
std::size_t sizeOf(Container& container) { return static_cast<std::size_t>(container.size()); }
Object* itemAt(Container& container, std::size_t index) { return container.at(index); }

using Map = api::Map<std::string, Object*>;
void put(Map& map, const std::string& key, Object* value) { map.insert(key, value); }
void eraseKey(Map& map, const std::string& key) { map.erase(key); }
void clear(Map& map) { map.clear(); }

using Field = api::RefPtr<Object>;
void assign(Field& field, Object* value) { field = value; }
#endif

#endif

}  // namespace engine
