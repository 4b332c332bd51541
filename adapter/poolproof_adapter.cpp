// Lets poolproof drive a cocos2d-x or Axmol engine: one operation a line on standard input, one
// answer a line on standard output. README.md says how to build it and lists the macros.
//
// Every count, pool, child list and container here is the engine's own, and every value in an answer
// is read from the engine. The adapter maps names to objects, notes which destructors ran, and
// remembers where to look for changes.

#if defined(__has_include) && !defined(POOLPROOF_COCOS2) && !defined(POOLPROOF_COCOS3)
#if __has_include("axmol/axmol.h") && !defined(POOLPROOF_AXMOL3)
#define POOLPROOF_AXMOL3
#elif __has_include("axmol.h") && !__has_include("cocos2d.h") && !defined(POOLPROOF_AXMOL)
#define POOLPROOF_AXMOL
#endif
#endif

#if defined(POOLPROOF_ENGINE_HEADER)
#include POOLPROOF_ENGINE_HEADER
#elif defined(POOLPROOF_AXMOL3)
#include "axmol/axmol.h"
#elif defined(POOLPROOF_AXMOL)
#include "axmol.h"
#else
#include "cocos2d.h"
#endif

#if !defined(POOLPROOF_COCOS2) && !defined(POOLPROOF_COCOS3) && !defined(POOLPROOF_AXMOL)
// Axmol comes first because its cocos2d.h also claims to be cocos2d-x 4.0.
#if defined(AX_VERSION) || defined(POOLPROOF_AXMOL3)
#define POOLPROOF_AXMOL
#elif !defined(COCOS2D_VERSION)
#error "Unknown engine: define POOLPROOF_COCOS2, POOLPROOF_COCOS3 or POOLPROOF_AXMOL."
#elif COCOS2D_VERSION < 0x00030000
#define POOLPROOF_COCOS2
#else
#define POOLPROOF_COCOS3
#endif
#endif

#include <cstdio>
#include <cstring>
#include <string>
#include <unordered_map>
#include <vector>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace poolproof {
namespace {

// ---- Bindings: the only part that a fork with other names has to edit ----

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

#endif

}  // namespace engine

// ---- Operations ----

enum class Verb {
    New, Create, Retain, Release, Autorelease, Use, Delete,
    AddChild, RemoveChild, RemoveChildren, RemoveFromParent, Insert, Erase,
    Push, Pop, Drain, Frame, Shutdown, Reset
};

#ifdef POOLPROOF_NO_NODES
const bool kHasNodes = false;
#else
const bool kHasNodes = true;
#endif

#ifdef POOLPROOF_NO_CONTAINERS
const bool kHasContainers = false;
#else
const bool kHasContainers = true;
#endif

struct Syntax {
    const char* keyword;
    Verb verb;
    std::size_t nameCount;
    bool isAction;  // may follow `on-destroy X`
    bool isAvailable;
};

const Syntax kSyntax[] = {
    {"new", Verb::New, 1, true, true},
    {"create", Verb::Create, 1, true, true},
    {"retain", Verb::Retain, 1, true, true},
    {"release", Verb::Release, 1, true, true},
    {"autorelease", Verb::Autorelease, 1, true, true},
    {"use", Verb::Use, 1, true, true},
    {"delete", Verb::Delete, 1, false, true},
    {"add-child", Verb::AddChild, 2, false, kHasNodes},
    {"remove-child", Verb::RemoveChild, 2, false, kHasNodes},
    {"remove-children", Verb::RemoveChildren, 1, false, kHasNodes},
    {"remove-from-parent", Verb::RemoveFromParent, 1, false, kHasNodes},
    {"insert", Verb::Insert, 2, false, kHasContainers},
    {"erase", Verb::Erase, 2, false, kHasContainers},
    {"push", Verb::Push, 0, false, true},
    {"pop", Verb::Pop, 0, false, true},
    {"drain", Verb::Drain, 0, false, true},
    {"frame", Verb::Frame, 0, false, true},
    {"shutdown", Verb::Shutdown, 0, false, true},
    {"reset", Verb::Reset, 0, false, true},
};

using Words = std::vector<std::string>;

// A carriage return is white space too, so CRLF input needs no special case.
void splitWords(const char* line, Words& words) {
    const char* const space = " \t\r\n\v\f";
    words.clear();
    for (line += std::strspn(line, space); *line; line += std::strspn(line, space)) {
        const std::size_t length = std::strcspn(line, space);
        words.emplace_back(line, length);
        line += length;
    }
}

const Syntax* syntaxOf(const std::string& keyword) {
    const char* const text = keyword.c_str();
    for (const Syntax& syntax : kSyntax) {
        if (std::strcmp(text, syntax.keyword) == 0) return &syntax;
    }
    return nullptr;
}

bool isName(const std::string& word) {
    const char* const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    return std::strspn(word.c_str(), alphabet) == word.size();
}

std::string& appendItem(std::string& list, const std::string& item) {
    if (!list.empty()) list += ',';
    return list += item;
}

// What the answer to `reset` says about this build.
std::string declaration() {
    std::string lacked;
    for (const Syntax& syntax : kSyntax) {
        if (!syntax.isAvailable) appendItem(lacked, syntax.keyword);
    }
    const std::string offers = kHasNodes ? "changes,parents,children,depth" : "changes,depth";
    return (lacked.empty() ? "" : " lacks=" + lacked) + " offers=" + offers;
}

// ---- The objects under test ----

class Probe;
class Subject;
struct Record;
using Records = std::vector<Record*>;

struct Operation {
    Verb verb;
    Record* operands[2];

    bool makesObject() const { return verb == Verb::New || verb == Verb::Create; }
};

const std::size_t kNoChild = static_cast<std::size_t>(-1);
const std::size_t kPutOff = static_cast<std::size_t>(-1);

// What is kept under one name, from its first mention until `reset`.
struct Record {
    std::string name;
    Probe* probe = nullptr;     // null unless it is alive
    bool takesActions = false;  // it is alive, or an action has yet to make it
    std::vector<Operation> actions;
    std::size_t position = 0;  // among the live objects

    // Where to look when it lets go. These may list too much, and are never reported.
    Records givenItems;
    Records givenChildren;
    Record* givenTo = nullptr;
    std::size_t firstChildDepth = kNoChild;  // 2.2 puts the child list in the pool at this depth

    // What the answers have said so far.
    unsigned count = 0;
    const engine::Object* parent = nullptr;
    std::vector<const engine::Object*> children;
    std::size_t childCount = 0;  // or kPutOff
    std::size_t childCredit = 0;
    unsigned long long readInAnswer = 0;
};

#ifdef POOLPROOF_NO_NODES
using ProbeBase = engine::Object;
#else
using ProbeBase = engine::Node;
#endif

// C++ runs the destructor's body, then destroys the members, then the base class. That is the
// specified order: report and actions, then items, then children.
class Probe : public ProbeBase {
public:
    Probe(Subject& subject, Record& record) : subject_(subject), record_(record) {
#ifndef POOLPROOF_NO_NODES
        ProbeBase::init();
#endif
    }
    ~Probe() override;

    // Marks a reference that a pool, parent or container is about to take.
    Probe* lend() {
        ++timesLent_;
        return this;
    }

    // One retain is not enough: an over-released object has more holders than its count says.
    void pin() {
        for (std::size_t i = 0; i <= timesLent_; ++i) retain();
    }

    void releaseEverythingHeld() {
#ifndef POOLPROOF_NO_CONTAINERS
        engine::clear(items);
#endif
#ifndef POOLPROOF_NO_NODES
        removeAllChildren();
#endif
    }

#ifndef POOLPROOF_NO_CONTAINERS
    engine::Container items;
#endif

private:
    Subject& subject_;
    Record& record_;
    std::size_t timesLent_ = 0;  // read only by `reset`
};

// ---- Finding what has changed ----

// Up to this many live objects, all are read for each answer.
const std::size_t kFewObjects = 64;
// With more, those that the request can have changed are read, and this many others in turn.
const std::size_t kBystanders = 4;
// A child list up to this long is reported whenever it has changed.
const std::size_t kShortList = 64;
// A longer one is put off until it has earned its length, at this much each time its node is read.
const std::size_t kChildCredit = 4;

// Reads the engine after each request, at a cost in proportion to what the request did.
class Observer {
public:
    bool enable(const std::string& offer) {
        if (offer == "changes") return onlyChanges_ = true;
        if (offer == "depth") return tellsDepth_ = true;
        if (offer == "parents" && kHasNodes) return tellsParents_ = true;
        if (offer == "children" && kHasNodes) return tellsChildren_ = true;
        return false;
    }

    const Records& live() const { return live_; }

    void born(Record& record) {
        record.position = live_.size();
        live_.push_back(&record);
        byAddress_[record.probe] = &record;
        suspects_.push_back(&record);
    }

    void died(Record& record) {
        appendItem(destroyed_, record.name);
        live_[record.position] = live_.back();
        live_.back()->position = record.position;
        live_.pop_back();
        record.count = 0;
        if (record.firstChildDepth < pools_.size()) {
            for (Record* child : record.givenChildren) pools_[record.firstChildDepth].given.push_back(child);
        }
        suspectAll(record.givenItems);
        suspectAll(record.givenChildren);
    }

    // Notes which objects a correct engine may change in `operation`.
    void before(const Operation& operation) {
        Record* const first = operation.operands[0];
        Record* const second = operation.operands[1];
        if (first) suspects_.push_back(first);
        if (second) suspects_.push_back(second);
        switch (operation.verb) {
            case Verb::Create:
            case Verb::Autorelease: pools_.back().given.push_back(first); break;
            case Verb::Insert: first->givenItems.push_back(second); break;
            case Verb::AddChild:
                if (first->firstChildDepth == kNoChild) first->firstChildDepth = pools_.size() - 1;
                first->givenChildren.push_back(second);
                second->givenTo = first;
                break;
            case Verb::RemoveChildren: suspectAll(first->givenChildren); break;
            case Verb::RemoveFromParent:
                if (first->givenTo) suspects_.push_back(first->givenTo);
                break;
            case Verb::Pop:
            case Verb::Drain:
            case Verb::Frame: suspectAll(pools_.back().given); break;
            default: break;
        }
    }

    // The depth is the place of the engine's current pool among those that it has had as current.
    void afterPoolCall(Verb verb) {
        const void* const current = engine::currentPool();
        if (verb == Verb::Shutdown) {
            pools_.clear();
            readsEverything_ = true;
        }
        if (!pools_.empty() && pools_.back().address == current) return;
        std::size_t depth = verb == Verb::Push ? 0 : pools_.size();
        while (depth > 0 && pools_[depth - 1].address != current) --depth;
        if (depth > 0) {
            pools_.resize(depth);
        } else {
            pools_.push_back(Pool{current, Records()});
        }
    }

    void forgetProgram() {
        live_.clear();
        suspects_.clear();
        byAddress_.clear();
        destroyed_.clear();
        afterPoolCall(Verb::Shutdown);
    }

    // Adds the fields of an answer to `text`.
    void report(std::string& text) {
        ++answers_;
        if (readsEverything_ || !onlyChanges_ || live_.size() <= kFewObjects) {
            readAll(live_);
        } else {
            for (std::size_t i = 0; i < kBystanders; ++i) suspects_.push_back(live_[turn_++ % live_.size()]);
            readAll(suspects_);
        }
        suspects_.clear();
        readsEverything_ = false;

        addField(text, " destroyed=", destroyed_);
        addField(text, " counts=", counts_);
        if (!parents_.empty()) addField(text, " parents=", parents_);
        if (!children_.empty()) addField(text, " children=", children_);
        if (tellsDepth_ && depth_ != pools_.size() - 1) {
            depth_ = pools_.size() - 1;
            text += " depth=" + std::to_string(depth_);
        }
    }

private:
    struct Pool {
        const void* address;
        Records given;
    };

    static void addField(std::string& text, const char* key, std::string& list) {
        text.append(key).append(list);
        list.clear();
    }

    void suspectAll(Records& records) {
        if (records.empty()) return;
        suspects_.insert(suspects_.end(), records.begin(), records.end());
        records.clear();
    }

    // By pointer, because iterators are slow in the debug builds that this is meant for.
    void readAll(const Records& records) {
        for (Record *const *next = records.data(), *const *end = next + records.size(); next != end; ++next) {
            Record& record = **next;
            if (!record.probe || record.readInAnswer == answers_) continue;
            record.readInAnswer = answers_;
            readCount(record);
#ifndef POOLPROOF_NO_NODES
            if (tellsParents_) readParent(record);
            if (tellsChildren_) readChildren(record);
#endif
        }
    }

    void readCount(Record& record) {
        const unsigned count = engine::countOf(*record.probe);
        if (onlyChanges_ && count == record.count && count > 0) return;
        record.count = count;
        appendItem(counts_, record.name).append(":").append(std::to_string(count));
    }

#ifndef POOLPROOF_NO_NODES
    void readParent(Record& record) {
        const engine::Object* const parent = record.probe->getParent();
        if (parent == record.parent) return;
        record.parent = parent;
        appendItem(parents_, record.name) += ':';
        if (parent) parents_ += nameAt(parent);
    }

    void readChildren(Record& record) {
        const std::size_t length = static_cast<std::size_t>(record.probe->getChildrenCount());
        if (length == 0 && record.childCount == 0) return;
        record.childCredit += kChildCredit;
        if (length > kShortList && record.childCredit < length && !readsEverything_) {
            if (record.childCount != kPutOff) appendItem(children_, record.name) += ":*";
            record.childCount = kPutOff;
            return;
        }
        record.childCredit = 0;
        bool hasChanged = length != record.childCount;
        if (hasChanged) record.children.resize(length);
        record.childCount = length;
        const engine::Object** const told = record.children.data();
        for (std::size_t i = 0; i < length; ++i) {
            const engine::Object* const child = engine::childAt(*record.probe, i);
            hasChanged |= child != told[i];
            told[i] = child;
        }
        if (!hasChanged) return;
        appendItem(children_, record.name) += ':';
        for (std::size_t i = 0; i < length; ++i) children_.append(i > 0 ? "+" : "").append(nameAt(told[i]));
    }

    // Looked up and never followed, because a defective engine's link may dangle.
    const char* nameAt(const engine::Object* address) const {
        const auto entry = byAddress_.find(address);
        return entry == byAddress_.end() ? "(unknown)" : entry->second->name.c_str();
    }
#endif

    bool onlyChanges_ = false;
    bool tellsParents_ = false;
    bool tellsChildren_ = false;
    bool tellsDepth_ = false;

    Records live_;
    std::unordered_map<const engine::Object*, Record*> byAddress_;
    std::vector<Pool> pools_;
    std::size_t depth_ = 0;
    Records suspects_;
    bool readsEverything_ = false;
    std::size_t turn_ = 0;
    unsigned long long answers_ = 0;
    std::string destroyed_, counts_, parents_, children_;
};

// ---- Carrying out requests ----

class Subject {
public:
    // The first node starts the Director, which may autorelease objects and, in 2.2, pushes a
    // pool. A throw-away node gets that over with before any program can see it.
    Subject() {
        engine::ensurePool();
        make(named("first"));
        reset();
    }
    ~Subject() { reset(); }
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;

    // The answer ends with a line break.
    const std::string& answer(const char* line) {
        error_.clear();
        splitWords(line, words_);
        execute();
        answer_ = error_.empty() ? "ok" : "error";
        if (!error_.empty()) answer_ += " " + error_ + ";";
        observer_.report(answer_);
        if (error_.empty() && words_[0] == "reset") answer_ += declaration();
        return answer_ += '\n';
    }

    void onDestroy(Record& record) {
        record.probe = nullptr;
        record.takesActions = false;
        observer_.died(record);
        if (record.actions.empty()) return;
        std::vector<Operation> actions;
        actions.swap(record.actions);
        for (const Operation& action : actions) perform(action);
    }

private:
    void execute() {
        if (words_.empty()) return fail("empty line");
        if (words_[0] == "on-destroy") return addAction();
        if (words_[0] == "enable") return enable();
        Operation operation;
        if (parse(0, operation)) perform(operation);
    }

    void enable() {
        for (std::size_t i = 1; i < words_.size(); ++i) {
            if (!observer_.enable(words_[i])) fail("this build does not offer " + words_[i]);
        }
    }

    // Reads the words from `start` on.
    bool parse(std::size_t start, Operation& operation) {
        const std::string& keyword = words_[start];
        const Syntax* syntax = syntaxOf(keyword);
        if (!syntax) {
            fail("unknown operation " + keyword);
        } else if (!syntax->isAvailable) {
            fail("this build lacks " + keyword);
        } else if (words_.size() != start + 1 + syntax->nameCount) {
            fail("wrong number of names after " + keyword);
        } else {
            operation = Operation{syntax->verb, {nullptr, nullptr}};
            for (std::size_t i = 0; i < syntax->nameCount; ++i) {
                operation.operands[i] = &named(words_[start + 1 + i]);
            }
        }
        return error_.empty();
    }

    void addAction() {
        const Syntax* syntax = words_.size() > 2 ? syntaxOf(words_[2]) : nullptr;
        if (!syntax || !syntax->isAction) {
            return fail("on-destroy takes a name, then new, create, retain, release, autorelease or use");
        }
        Operation action;
        if (!parse(2, action)) return;
        Record& owner = named(words_[1]);
        if (!owner.takesActions) return fail(owner.name + " is neither alive nor yet to be made");
        owner.actions.push_back(action);
        if (action.makesObject()) action.operands[0]->takesActions = true;
    }

    void perform(const Operation& operation) {
        if (operation.makesObject() && !make(*operation.operands[0])) return;
        Probe* probes[2] = {nullptr, nullptr};
        for (std::size_t i = 0; i < 2 && operation.operands[i]; ++i) {
            probes[i] = operation.operands[i]->probe;
            if (!probes[i]) return fail(operation.operands[i]->name + " is not alive");
        }
        observer_.before(operation);
        callEngine(operation.verb, probes[0], probes[1]);
        const bool isPoolCall = !operation.operands[0];
        if (isPoolCall) observer_.afterPoolCall(operation.verb);
    }

    void callEngine(Verb verb, Probe* first, Probe* second) {
        static_cast<void>(second);  // unused with neither nodes nor containers
        switch (verb) {
            case Verb::Retain: first->retain(); break;
            case Verb::Release: first->release(); break;
            case Verb::Create:
            case Verb::Autorelease: first->lend()->autorelease(); break;
            case Verb::Use: engine::countOf(*first); break;
            case Verb::Delete: delete first; break;
#ifndef POOLPROOF_NO_NODES
            case Verb::AddChild: first->addChild(second->lend()); break;
            case Verb::RemoveChild: first->removeChild(second); break;
            case Verb::RemoveChildren: first->removeAllChildren(); break;
            case Verb::RemoveFromParent: first->removeFromParent(); break;
#endif
#ifndef POOLPROOF_NO_CONTAINERS
            case Verb::Insert: engine::insert(first->items, second->lend()); break;
            case Verb::Erase: engine::erase(first->items, second); break;
#endif
            case Verb::Push: engine::push(); break;
            case Verb::Pop: engine::canPop() ? engine::pop() : fail("no nested pool is open"); break;
            case Verb::Drain: engine::drain(); break;
            case Verb::Frame: engine::frame(); break;
            case Verb::Shutdown: engine::shutdown(); break;
            case Verb::Reset: reset(); break;
            default: break;
        }
    }

    bool make(Record& record) {
        if (record.probe) {
            fail(record.name + " is already alive");
            return false;
        }
        record.takesActions = true;
        record.probe = new Probe(*this, record);
        observer_.born(record);
        return true;
    }

    // Frees what the program leaked, cycles included. Every object is pinned until no pool, parent
    // or container points to it, and only then is `delete` safe.
    void reset() {
        const Records survivors = observer_.live();
        for (Record* record : survivors) {
            record->actions.clear();
            record->probe->pin();
        }
        engine::shutdown();
        for (Record* record : survivors) {
            // A defective engine may have destroyed it all the same.
            if (record->probe) record->probe->releaseEverythingHeld();
        }
        for (Record* record : survivors) delete record->probe;
        observer_.forgetProgram();
        std::unordered_map<std::string, Record>().swap(records_);
    }

    Record& named(const std::string& name) {
        Record& record = records_[name];
        if (record.name.empty() && isName(name)) record.name = name;
        if (record.name.empty()) fail("a name must be ASCII letters and digits");
        return record;
    }

    // Not an exception: destructors fail too, and engines are often built without exceptions.
    void fail(const std::string& reason) {
        if (error_.empty()) error_ = reason;
    }

    std::unordered_map<std::string, Record> records_;
    Observer observer_;
    Words words_;
    std::string error_;
    std::string answer_;
};

Probe::~Probe() { subject_.onDestroy(record_); }

// ---- Input and output ----

// Engines log to standard output. The answers keep the real one, and whatever else is written
// there goes to standard error.
std::FILE* takeOverStandardOutput() {
#ifdef _WIN32
    const int answers = _dup(1);
    if (answers < 0 || _dup2(2, 1) < 0) return nullptr;
    _setmode(answers, _O_BINARY);
    return _fdopen(answers, "wb");
#else
    const int answers = dup(STDOUT_FILENO);
    if (answers < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) return nullptr;
    return fdopen(answers, "w");
#endif
}

bool readLine(std::string& line) {
    line.clear();
    char piece[256];
    while (std::fgets(piece, sizeof piece, stdin)) {
        line += piece;
        if (!line.empty() && line.back() == '\n') break;
    }
    return !line.empty();
}

// Flushed at once, even if more requests wait: if the next one crashes, it must get the blame.
bool writeAnswer(std::FILE* stream, const std::string& text) {
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

// The engine destroys a chain of objects recursively, and poolproof can send a chain of 100,000.
void allowDeepStack() {
#ifndef _WIN32
    const rlim_t wanted = 120 << 20;
    rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= wanted) return;
    limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    setrlimit(RLIMIT_STACK, &limit);
#endif
}

}  // namespace

// Answers operations until standard input ends, and returns the status to exit with.
int serve();

int serve() {
    std::FILE* answers = takeOverStandardOutput();
    if (!answers) {
        std::perror("poolproof adapter: cannot take over standard output");
        return 1;
    }
    // Unbuffered, so that the engine's last log lines survive a crash.
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IONBF, 0);

    allowDeepStack();
    Subject subject;
    bool isConnected = true;
    for (std::string line; isConnected && readLine(line);) {
        isConnected = writeAnswer(answers, subject.answer(line.c_str()));
    }
    std::fclose(answers);
    return isConnected ? 0 : 1;
}

}  // namespace poolproof

#ifndef POOLPROOF_NO_MAIN
int main() { return poolproof::serve(); }
#endif
