// Lets poolproof drive a cocos2d-x or Axmol engine: one operation a line on standard input, one
// answer a line on standard output. README.md says how to build it and lists the macros.
//
// Every count, pool, child list and container here is the engine's own. The adapter only maps
// names to objects and notes which destructors ran, so it cannot hide a defect of the engine.

#if defined(POOLPROOF_ENGINE_HEADER)
#include POOLPROOF_ENGINE_HEADER
#elif defined(POOLPROOF_AXMOL)
#include "axmol.h"
#else
#include "cocos2d.h"
#endif

#if !defined(POOLPROOF_COCOS2) && !defined(POOLPROOF_COCOS3) && !defined(POOLPROOF_AXMOL)
// Axmol comes first because its cocos2d.h also claims to be cocos2d-x 4.0.
#if defined(AX_VERSION)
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
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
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

unsigned countOf(const Object& object) { return object.retainCount(); }
void push() { PoolManager::sharedPoolManager()->push(); }
bool canPop() { return true; }
void pop() { PoolManager::sharedPoolManager()->pop(); }
void drain() { (PoolManager::sharedPoolManager()->*currentPoolGetter())()->clear(); }
void frame() { pop(); }

// A new 2.2 manager has no pool, and purging one that has none fails an assertion.
void ensurePool() { push(); }

void shutdown() {
    PoolManager::purgePoolManager();
    ensurePool();
}

#ifndef POOLPROOF_NO_NODES
using Node = cocos2d::CCNode;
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
using Object = api::Object;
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

struct Operation {
    Verb verb;
    Words names;

    bool makesObject() const { return verb == Verb::New || verb == Verb::Create; }
};

Words splitWords(const std::string& line) {
    Words words;
    std::istringstream stream(line);
    // A carriage return is white space too, so CRLF input needs no special case.
    for (std::string word; stream >> word;) words.push_back(word);
    return words;
}

const Syntax* syntaxOf(const std::string& keyword) {
    for (const Syntax& syntax : kSyntax) {
        if (keyword == syntax.keyword) return &syntax;
    }
    return nullptr;
}

bool isName(const std::string& word) {
    const char* const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    return word.find_first_not_of(alphabet) == std::string::npos;
}

void appendItem(std::string& list, const std::string& item) {
    if (!list.empty()) list += ',';
    list += item;
}

std::string lacksField() {
    std::string lacked;
    for (const Syntax& syntax : kSyntax) {
        if (!syntax.isAvailable) appendItem(lacked, syntax.keyword);
    }
    return lacked.empty() ? lacked : " lacks=" + lacked;
}

// ---- The objects under test ----

#ifdef POOLPROOF_NO_NODES
using ProbeBase = engine::Object;
#else
using ProbeBase = engine::Node;
#endif

class Subject;

// C++ runs the destructor's body, then destroys the members, then the base class. That is the
// specified order: report and actions, then items, then children.
class Probe : public ProbeBase {
public:
    Probe(Subject& subject, const std::string& name) : subject_(subject), name_(name) {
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
    std::string name_;
    std::size_t timesLent_ = 0;  // read only by `reset`
};

class Subject {
public:
    // The first node starts the Director, which may autorelease objects and, in 2.2, pushes a
    // pool. A throw-away node gets that over with before any program can see it.
    Subject() {
        engine::ensurePool();
        make("first");
        reset();
    }
    ~Subject() { reset(); }
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;

    std::string answer(const std::string& line) {
        destroyed_.clear();
        error_.clear();
        const Words words = splitWords(line);
        execute(words);
        if (error_.empty()) return "ok " + observation() + (words[0] == "reset" ? lacksField() : "");
        return "error " + error_ + (destroyed_.empty() ? "" : " (" + observation() + ")");
    }

    void onDestroy(const std::string& name) {
        appendItem(destroyed_, name);
        live_.erase(name);
        std::vector<Operation> actions;
        actions.swap(actions_[name]);
        actions_.erase(name);
        for (const Operation& action : actions) perform(action);
    }

private:
    void execute(const Words& words) {
        if (words.empty()) return fail("empty line");
        if (words[0] == "on-destroy") return addAction(words);
        Operation operation;
        if (parse(words, operation)) perform(operation);
    }

    bool parse(const Words& words, Operation& operation) {
        const std::string& keyword = words[0];
        const Syntax* syntax = syntaxOf(keyword);
        if (!syntax) {
            fail("unknown operation " + keyword);
        } else if (!syntax->isAvailable) {
            fail("this build lacks " + keyword);
        } else if (words.size() != 1 + syntax->nameCount) {
            fail("wrong number of names after " + keyword);
        } else {
            operation.verb = syntax->verb;
            operation.names.assign(words.begin() + 1, words.end());
            for (const std::string& name : operation.names) {
                if (!isName(name)) fail("a name must be ASCII letters and digits");
            }
        }
        return error_.empty();
    }

    void addAction(const Words& words) {
        const Syntax* syntax = words.size() > 2 ? syntaxOf(words[2]) : nullptr;
        if (!syntax || !syntax->isAction) {
            return fail("on-destroy takes a name, then new, create, retain, release, autorelease or use");
        }
        Operation action;
        if (!parse(Words(words.begin() + 2, words.end()), action)) return;
        const auto owner = actions_.find(words[1]);
        if (owner == actions_.end()) return fail(words[1] + " is neither alive nor yet to be made");
        owner->second.push_back(action);
        if (action.makesObject()) admitActionsFor(action.names[0]);
    }

    void perform(const Operation& operation) {
        if (operation.makesObject()) {
            Probe* probe = make(operation.names[0]);
            if (probe && operation.verb == Verb::Create) probe->lend()->autorelease();
            return;
        }
        Probe* operands[2] = {nullptr, nullptr};
        for (std::size_t i = 0; i < operation.names.size(); ++i) {
            operands[i] = find(operation.names[i]);
            if (!operands[i]) return fail(operation.names[i] + " is not alive");
        }
        callEngine(operation.verb, operands[0], operands[1]);
    }

    void callEngine(Verb verb, Probe* first, Probe* second) {
        static_cast<void>(second);  // unused with neither nodes nor containers
        switch (verb) {
            case Verb::Retain: first->retain(); break;
            case Verb::Release: first->release(); break;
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

    Probe* make(const std::string& name) {
        if (find(name)) {
            fail(name + " is already alive");
            return nullptr;
        }
        admitActionsFor(name);
        Probe* probe = new Probe(*this, name);
        live_[name] = probe;
        return probe;
    }

    // Frees what the program leaked, cycles included. Every object is pinned until no pool, parent
    // or container points to it, and only then is `delete` safe.
    void reset() {
        actions_.clear();
        Words survivors;
        for (const auto& entry : live_) {
            survivors.push_back(entry.first);
            entry.second->pin();
        }
        engine::shutdown();
        for (const std::string& name : survivors) {
            // Looked up afresh, because a defective engine may have destroyed it all the same.
            if (Probe* probe = find(name)) probe->releaseEverythingHeld();
        }
        for (const std::string& name : survivors) delete find(name);
        destroyed_.clear();
    }

    std::string observation() const {
        std::ostringstream text;
        text << "destroyed=" << destroyed_ << " counts=";
        const char* separator = "";
        for (const auto& entry : live_) {
            text << separator << entry.first << ':' << engine::countOf(*entry.second);
            separator = ",";
        }
        return text.str();
    }

    Probe* find(const std::string& name) const {
        const auto entry = live_.find(name);
        return entry == live_.end() ? nullptr : entry->second;
    }

    void admitActionsFor(const std::string& name) { actions_[name]; }

    // Not an exception: destructors fail too, and engines are often built without exceptions.
    void fail(const std::string& reason) {
        if (error_.empty()) error_ = reason;
    }

    std::map<std::string, Probe*> live_;
    // Has an entry for each object that is alive or that an action has yet to make.
    std::map<std::string, std::vector<Operation>> actions_;
    std::string destroyed_;
    std::string error_;
};

Probe::~Probe() { subject_.onDestroy(name_); }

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

bool writeLine(std::FILE* stream, std::string line) {
    line += '\n';
    return std::fwrite(line.data(), 1, line.size(), stream) == line.size() && std::fflush(stream) == 0;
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

    Subject subject;
    bool isConnected = true;
    for (std::string line; isConnected && std::getline(std::cin, line);) {
        isConnected = writeLine(answers, subject.answer(line));
    }
    std::fclose(answers);
    return isConnected ? 0 : 1;
}

}  // namespace poolproof

#ifndef POOLPROOF_NO_MAIN
int main() { return poolproof::serve(); }
#endif
