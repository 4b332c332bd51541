// A Director with the engine's signatures, for the adapter's POOLPROOF_SERVICES. It has only what
// that needs to compile and to run a plain program. The game's Director is in director.h.
#pragma once

#include <vector>

#include "node.h"
#include "touches.h"

namespace STANDIN_NAMESPACE {

class Action : public Counted {
public:
    virtual void startWithTarget(Node*) {}
    virtual void step(float) = 0;
#ifdef STANDIN_2_2
    virtual bool isDone() = 0;
#else
    virtual bool isDone() const = 0;
    virtual Action* clone() const = 0;
    virtual Action* reverse() const = 0;
#endif
};

// From 3.5 it has a child of its own, like the engine's default camera.
class Scene : public Node {
public:
    Scene();
    void removeAllChildren() override;

private:
    Node* camera_ = nullptr;
};

class Director : public Counted {
public:
    static Director* getInstance();
    static void destroyInstance() { delete getInstance(); }
#ifdef STANDIN_2_2
    static Director* sharedDirector() { return getInstance(); }
    Dispatcher* getTouchDispatcher() { return &dispatcher_; }
#else
    Dispatcher* getEventDispatcher() { return &dispatcher_; }
#endif

    void runWithScene(Scene* scene) { pushScene(scene); }
    void pushScene(Scene* scene);
    void replaceScene(Scene* scene);
    void popScene();
    void end() { isEnding_ = true; }

    void startAnimation() {}
    void setNextDeltaTimeZero(bool) {}
    unsigned getTotalFrames() const { return frames_; }
    void mainLoop();

private:
    friend class Node;
    struct Running {
        Action* action;
        Node* target;
    };

    ~Director() override;
    void stepActions();
    void stopAction(Action* action);
    void leaveScene(bool cleansUp);
    void purge();

    Dispatcher dispatcher_;
    std::vector<Running> actions_;  // each holds its action and its target
    std::vector<Node*> updated_;
    Vector<Scene*> stack_;
    Scene* running_ = nullptr;
    Scene* next_ = nullptr;
    bool cleansUp_ = false;
    bool isEnding_ = false;
    unsigned frames_ = 0;
};

#ifdef STANDIN_2_2
using CCAction = Action;
using CCDirector = Director;
using CCScene = Scene;
#endif

}  // namespace STANDIN_NAMESPACE
