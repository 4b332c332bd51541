// ---- Operations ----

enum class Verb {
    New, Create, Retain, Release, Autorelease, Use, Delete,
    AddChild, RemoveChild, RemoveChildren, RemoveFromParent, Insert, Erase,
    Push, Pop, Drain, Frame, Shutdown, Reset,
    Set, Put, EraseKey, PurgeUnused,
    Director, RunScene, ReplaceScene, PushScene, PopScene, Quit,
    RunAction, StopActions, Schedule, Unschedule, Listen, Unlisten, Touch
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

#ifdef POOLPROOF_MEMBERS
const bool kHasMembers = true;
#else
const bool kHasMembers = false;
#endif

#ifdef POOLPROOF_SERVICES
const bool kHasServices = true;
#else
const bool kHasServices = false;
#endif

// What an operation needs of the build.
enum class Part { Core, Nodes, Containers, Members, Services };

bool isBuilt(Part part) {
    switch (part) {
        case Part::Core: break;
        case Part::Nodes: return kHasNodes;
        case Part::Containers: return kHasContainers;
        case Part::Members: return kHasMembers;
        case Part::Services: return kHasServices;
    }
    return true;
}

// The optional last word, which only a program with a Director may have.
enum class Tail { None, Kind, NoCleanup, Steps, Fixed };

enum class Kind { Plain, Scene, Action };

struct Syntax {
    const char* keyword;
    Verb verb;
    // A letter for each: any `o`bject, a `n`ode, a `s`cene, an `a`ction, a plain `w`ord, or `?` for
    // an object or `null`.
    const char* operands;
    Tail tail;
    bool mayBeLine;  // of a destructor or another callback
    Part part;
};

const Syntax kSyntax[] = {
    {"new", Verb::New, "o", Tail::Kind, true, Part::Core},
    {"create", Verb::Create, "o", Tail::Kind, true, Part::Core},
    {"retain", Verb::Retain, "o", Tail::None, true, Part::Core},
    {"release", Verb::Release, "o", Tail::None, true, Part::Core},
    {"autorelease", Verb::Autorelease, "o", Tail::None, true, Part::Core},
    {"use", Verb::Use, "o", Tail::None, true, Part::Core},
    {"delete", Verb::Delete, "o", Tail::None, true, Part::Core},
    {"add-child", Verb::AddChild, "nn", Tail::None, true, Part::Nodes},
    {"remove-child", Verb::RemoveChild, "nn", Tail::NoCleanup, true, Part::Nodes},
    {"remove-children", Verb::RemoveChildren, "n", Tail::NoCleanup, true, Part::Nodes},
    {"remove-from-parent", Verb::RemoveFromParent, "n", Tail::NoCleanup, true, Part::Nodes},
    {"insert", Verb::Insert, "oo", Tail::None, true, Part::Containers},
    {"erase", Verb::Erase, "oo", Tail::None, true, Part::Containers},
    {"push", Verb::Push, "", Tail::None, false, Part::Core},
    {"pop", Verb::Pop, "", Tail::None, false, Part::Core},
    {"drain", Verb::Drain, "", Tail::None, false, Part::Core},
    {"frame", Verb::Frame, "", Tail::None, false, Part::Core},
    {"shutdown", Verb::Shutdown, "", Tail::None, false, Part::Core},
    {"reset", Verb::Reset, "", Tail::None, false, Part::Core},
    {"set", Verb::Set, "ow?", Tail::None, true, Part::Members},
    {"put", Verb::Put, "owo", Tail::None, true, Part::Members},
    {"erase-key", Verb::EraseKey, "ow", Tail::None, true, Part::Members},
    {"purge-unused", Verb::PurgeUnused, "o", Tail::None, true, Part::Members},
    {"director", Verb::Director, "", Tail::None, false, Part::Services},
    {"run-scene", Verb::RunScene, "s", Tail::None, true, Part::Services},
    {"replace-scene", Verb::ReplaceScene, "s", Tail::None, true, Part::Services},
    {"push-scene", Verb::PushScene, "s", Tail::None, true, Part::Services},
    {"pop-scene", Verb::PopScene, "", Tail::None, true, Part::Services},
    {"quit", Verb::Quit, "", Tail::None, false, Part::Services},
    {"run-action", Verb::RunAction, "na", Tail::Steps, true, Part::Services},
    {"stop-actions", Verb::StopActions, "n", Tail::None, true, Part::Services},
    {"schedule", Verb::Schedule, "n", Tail::None, true, Part::Services},
    {"unschedule", Verb::Unschedule, "n", Tail::None, true, Part::Services},
    {"listen", Verb::Listen, "n", Tail::Fixed, true, Part::Services},
    {"unlisten", Verb::Unlisten, "n", Tail::None, true, Part::Services},
    {"touch", Verb::Touch, "n", Tail::None, false, Part::Services},
};

enum Event { kDestroy, kEnter, kExit, kUpdate, kTouch, kDone, kEventCount };

const char* const kEventKeywords[kEventCount] = {"on-destroy", "on-enter", "on-exit",
                                                 "on-update",  "on-touch", "on-done"};

struct Record;

const unsigned long kForever = 0;

struct Operation {
    const Syntax* syntax = nullptr;
    Record* operands[2] = {nullptr, nullptr};
    std::string word;  // a field or a key
    Kind kind = Kind::Plain;
    bool cleansUp = true;
    bool isFixed = false;
    unsigned long steps = 1;  // or kForever

    Verb verb() const { return syntax->verb; }
    bool makesObject() const { return verb() == Verb::New || verb() == Verb::Create; }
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

// kEventCount if it is no event's keyword.
Event eventOf(const std::string& keyword) {
    int event = 0;
    while (event < kEventCount && keyword != kEventKeywords[event]) ++event;
    return static_cast<Event>(event);
}

// Whether `word` is one that may end `operation`.
bool readTail(const std::string& word, Operation& operation) {
    switch (operation.syntax->tail) {
        case Tail::None: break;
        case Tail::Kind:
            operation.kind = word == "scene" ? Kind::Scene : Kind::Action;
            return word == "scene" || word == "action";
        case Tail::NoCleanup: operation.cleansUp = false; return word == "no-cleanup";
        case Tail::Fixed: operation.isFixed = true; return word == "fixed";
        case Tail::Steps:
            operation.steps = word == "forever" ? kForever : std::strtoul(word.c_str(), nullptr, 10);
            if (word == "forever") return true;
            return operation.steps > 0 && std::strspn(word.c_str(), "0123456789") == word.size();
    }
    return false;
}

bool isName(const std::string& word) {
    const char* const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    return std::strspn(word.c_str(), alphabet) == word.size();
}

std::string& appendItem(std::string& list, const std::string& item) {
    if (!list.empty()) list += ',';
    return list += item;
}

// Whether `offer` names statements that this build takes.
bool offersStatements(const std::string& offer) {
    return offer == "destructors" || (offer == "members" && kHasMembers) || (offer == "services" && kHasServices);
}

// What the answer to `reset` says about this build. Statements that come with an offer are not
// listed as lacking, because they are never sent without it.
std::string declaration() {
    std::string lacked;
    for (const Syntax& syntax : kSyntax) {
        const bool comesWithOffer = syntax.part == Part::Members || syntax.part == Part::Services;
        if (!comesWithOffer && !isBuilt(syntax.part)) appendItem(lacked, syntax.keyword);
    }
    std::string offers = kHasNodes ? "changes,parents,children,depth" : "changes,depth";
    for (const char* offer : {"destructors", "members", "services"}) {
        if (offersStatements(offer)) appendItem(offers, offer);
    }
    return (lacked.empty() ? "" : " lacks=" + lacked) + " offers=" + offers;
}
