// ---- Scenes, actions and callbacks ----

#ifdef POOLPROOF_SERVICES

// A node or a scene. No method touches the object after a call that can run a line.
template <class Base>
class ServiceNode : public engine::Touchable<Base>, public Listener {
    using Touchable = engine::Touchable<Base>;

public:
    ServiceNode(Record& record, Callbacks& callbacks) : probe(this, record, callbacks) {
        Base::init();
        probe.node = this;
        probe.listener = this;
        if (this->getChildrenCount() > 0) probe.camera = static_cast<engine::Node*>(engine::childAt(*this, 0));
    }
    ~ServiceNode() override { probe.callbacks.onDestroy(probe.record); }

    void onEnter() override {
        probe.lend()->lend();  // to the Director as its running scene, and to 2.2's touch handler
        Record& record = probe.record;
        Callbacks& callbacks = probe.callbacks;
        Touchable::onEnter();
        callbacks.runLines(record, kEnter);
    }

    void onExit() override {
        Record& record = probe.record;
        Callbacks& callbacks = probe.callbacks;
        Touchable::onExit();
        callbacks.runLines(record, kExit);
    }

    void update(float) override { probe.callbacks.runLines(probe.record, kUpdate); }

    bool onTouch() override {
        if (!probe.callbacks.isTouched(probe.record)) return false;
        probe.callbacks.runLines(probe.record, kTouch);
        return true;
    }

    void listen(bool isFixed) override { isFixed ? Touchable::listenFixed() : Touchable::listen(); }
    void unlisten() override { Touchable::unlisten(); }

    Probe probe;
};

class ServiceAction : public engine::Stepped {
public:
    ServiceAction(Record& record, Callbacks& callbacks) : probe(this, record, callbacks) { probe.action = this; }
    ~ServiceAction() override { probe.callbacks.onDestroy(probe.record); }

    void startWithTarget(engine::Node* target) override {
        engine::Stepped::startWithTarget(target);
        stepsTaken_ = 0;
    }

    void step(float) override {
        ++stepsTaken_;
        if (hasFinished()) probe.callbacks.runLines(probe.record, kDone);
    }

    bool hasFinished() const override { return probe.steps != kForever && stepsTaken_ >= probe.steps; }

    Probe probe;

private:
    unsigned long stepsTaken_ = 0;
};

// The engine's Director, from a program's `director` until its `reset`.
class Services {
public:
    bool isStarted() const { return isStarted_; }
    bool hasQuit() const { return hasQuit_; }
    bool isTouched(const Record& record) const { return &record == touched_; }

    static Probe* make(Kind kind, Record& record, Callbacks& callbacks) {
        if (kind == Kind::Action) return &(new ServiceAction(record, callbacks))->probe;
        if (kind == Kind::Plain) return &(new ServiceNode<engine::Node>(record, callbacks))->probe;
        ServiceNode<engine::Scene>* const scene = new ServiceNode<engine::Scene>(record, callbacks);
        scene->probe.scene = scene;
        return &scene->probe;
    }

    void start() {
        isStarted_ = true;
        engine::holdDirectorThroughPurge();
        prepareDirector();
        engine::enableTouches();
        engine::director().startAnimation();
        engine::shutdown();
    }

    void frame() { hasQuit_ = !engine::turn(); }

    void call(const Operation& operation, Probe* first, Probe* second) {
        switch (operation.verb()) {
            case Verb::RunScene: engine::director().runWithScene(first->lend()->scene); break;
            case Verb::ReplaceScene: engine::director().replaceScene(first->lend()->scene); break;
            case Verb::PushScene: engine::director().pushScene(first->lend()->scene); break;
            case Verb::PopScene: engine::director().popScene(); break;
            case Verb::Quit: quit(); break;
            case Verb::RunAction:
                second->steps = operation.steps;
                first->lend()->node->runAction(second->lend()->action);
                break;
            case Verb::StopActions: first->node->stopAllActions(); break;
            case Verb::Schedule: first->lend()->node->scheduleUpdate(); break;
            case Verb::Unschedule: first->node->unscheduleUpdate(); break;
            case Verb::Listen: first->lend()->listener->listen(operation.isFixed); break;
            case Verb::Unlisten: first->listener->unlisten(); break;
            case Verb::Touch: touch(first->record); break;
            case Verb::RemoveChild: first->node->removeChild(second->node, false); break;
            case Verb::RemoveChildren: first->node->removeAllChildrenWithCleanup(false); break;
            case Verb::RemoveFromParent: first->node->removeFromParentAndCleanup(false); break;
            default: break;
        }
    }

    // Takes from the services every pointer to `survivors`, which are pinned and have no lines.
    void letGoOf(const Records& survivors) {
        if (!hasQuit_) {
            quit();
        } else if (!engine::kScenesOutliveDirector) {
            // A destructor may have pushed a scene since the purge.
            engine::holdDirectorThroughPurge();
            quit();
        }
        for (Record* record : survivors) {
            if (record->probe) record->probe->releaseEverythingHeld();
        }
        for (Record* record : survivors) {
            if (!record->probe || !record->probe->node) continue;
            engine::Node& node = *record->probe->node;
            if (node.isRunning()) node.onExit();
            node.cleanup();
            record->probe->listener->unlisten();
        }
        if (engine::kScenesOutliveDirector) replaceDirector();
    }

    // Once no object is left.
    void finish() {
        if (!engine::kScenesOutliveDirector) replaceDirector();
        engine::shutdown();
        isStarted_ = false;
        hasQuit_ = false;
    }

private:
    void quit() {
        engine::director().end();
        frame();
    }

    void touch(const Record& record) {
        touched_ = &record;
        engine::dispatchTouch();
        touched_ = nullptr;
    }

    // The new one is made now, because in 2.2 it pushes a pool.
    static void replaceDirector() {
        engine::freeDirector();
        engine::director();
    }

    bool isStarted_ = false;
    bool hasQuit_ = false;
    const Record* touched_ = nullptr;
};

#else

// A build without services refuses their statements before they get here.
class Services {
public:
    bool isStarted() const { return false; }
    bool hasQuit() const { return false; }
    bool isTouched(const Record&) const { return false; }
    static Probe* make(Kind, Record&, Callbacks&) { return nullptr; }
    void start() {}
    void frame() {}
    void call(const Operation&, Probe*, Probe*) {}
    void letGoOf(const Records&) {}
    void finish() {}
};

#endif
