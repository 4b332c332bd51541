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
