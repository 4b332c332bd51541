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
        Record*& atAddress = byAddress_[record.probe->object];
        if (atAddress) reused_.insert(record.probe->object);
        atAddress = &record;
        suspects_.push_back(&record);
    }

    void died(Record& record) {
        appendItem(destroyed_, record.name);
        live_[record.position] = live_.back();
        live_.back()->position = record.position;
        live_.pop_back();
        record.count = 0;
    }

    // After its destructor's lines, which may have added to what it holds.
    void releasesContents(Record& record) {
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
        switch (operation.verb()) {
            case Verb::Create:
            case Verb::Autorelease: pools_.back().given.push_back(first); break;
            case Verb::Insert: first->givenItems.push_back(second); break;
            case Verb::Set: replace(*first, first->givenToFields[operation.word], second); break;
            case Verb::Put:
            case Verb::EraseKey: replace(*first, first->givenToKeys[operation.word], second); break;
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
            case Verb::Director: hasDirector_ = true; break;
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
        hasDirector_ = false;
        afterPoolCall(Verb::Shutdown);
    }

    // Adds the fields of an answer to `text`.
    void report(std::string& text) {
        ++answers_;
        if (readsEverything_ || hasDirector_ || !onlyChanges_ || live_.size() <= kFewObjects) {
            readAll(live_);
        } else {
            for (std::size_t i = 0; i < kBystanders; ++i) suspects_.push_back(live_[turn_++ % live_.size()]);
            readAll(suspects_);
        }
        suspects_.clear();
        if (!reused_.empty()) reused_ = Addresses();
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
    using Addresses = std::unordered_set<const engine::Object*>;

    struct Pool {
        const void* address;
        Records given;
    };

    static void addField(std::string& text, const char* key, std::string& list) {
        text.append(key).append(list);
        list.clear();
    }

    void replace(Record& owner, Record*& slot, Record* value) {
        if (slot) suspects_.push_back(slot);
        if (value) owner.givenItems.push_back(value);
        slot = value;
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
            if (!record.probe->node) continue;
            if (tellsParents_) readParent(record);
            if (tellsChildren_) readChildren(record);
#endif
        }
    }

    void readCount(Record& record) {
        const unsigned count = engine::countOf(*record.probe->object);
        if (onlyChanges_ && count == record.count && count > 0) return;
        record.count = count;
        appendItem(counts_, record.name).append(":").append(std::to_string(count));
    }

#ifndef POOLPROOF_NO_NODES
    // One request can destroy an object and make another at its address.
    bool isSame(const engine::Object* now, const engine::Object* before) const {
        return now == before && (reused_.empty() || reused_.count(now) == 0);
    }

    void readParent(Record& record) {
        const engine::Object* const parent = record.probe->node->getParent();
        if (isSame(parent, record.parent)) return;
        record.parent = parent;
        appendItem(parents_, record.name) += ':';
        if (parent) parents_ += nameAt(parent);
    }

    void readChildren(Record& record) {
        engine::Node& node = *record.probe->node;
        const std::size_t listed = static_cast<std::size_t>(node.getChildrenCount());
        const std::size_t cameraIndex = indexOfCamera(*record.probe, listed);
        const std::size_t length = cameraIndex < listed ? listed - 1 : listed;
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
            const engine::Object* const child = engine::childAt(node, i < cameraIndex ? i : i + 1);
            hasChanged |= !isSame(child, told[i]);
            told[i] = child;
        }
        if (!hasChanged) return;
        appendItem(children_, record.name) += ':';
        for (std::size_t i = 0; i < length; ++i) children_.append(i > 0 ? "+" : "").append(nameAt(told[i]));
    }

    // `listed` if there is none.
    static std::size_t indexOfCamera(const Probe& probe, std::size_t listed) {
        std::size_t index = probe.camera ? 0 : listed;
        while (index < listed && engine::childAt(*probe.node, index) != probe.camera) ++index;
        return index;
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
    Addresses reused_;  // since the last answer
    std::vector<Pool> pools_;
    std::size_t depth_ = 0;
    Records suspects_;
    bool readsEverything_ = false;
    bool hasDirector_ = false;  // whose services may change any object
    std::size_t turn_ = 0;
    unsigned long long answers_ = 0;
    std::string destroyed_, counts_, parents_, children_;
};
