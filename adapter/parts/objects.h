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
