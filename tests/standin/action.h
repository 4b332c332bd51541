// Actions, which take one step a frame, and the manager that holds them and their targets.
#pragma once

#include <functional>
#include <vector>

#include "node.h"

namespace STANDIN_NAMESPACE {

class STANDIN_DLL Action : public Counted {
public:
    virtual void start() {}
    // Whether it has finished.
    virtual bool step(Node* target) = 0;
};

class STANDIN_DLL MoveBy : public Action {
public:
    static MoveBy* create(int frames, int distance);
    void start() override { done_ = 0; }
    bool step(Node* target) override;

private:
    int frames_ = 0, distance_ = 0, done_ = 0;
};

class STANDIN_DLL CallFunc : public Action {
public:
    static CallFunc* create(const std::function<void()>& function);
    bool step(Node* target) override;

private:
    std::function<void()> function_;
};

class STANDIN_DLL Sequence : public Action {
public:
    static Sequence* create(Action* first, Action* second);
    ~Sequence() override;
    void start() override;
    bool step(Node* target) override;

private:
    Action* parts_[2] = {};
    int current_ = 0;
};

class STANDIN_DLL ActionManager : public Counted {
public:
    ~ActionManager() override;
    void addAction(Action* action, Node* target);
    void removeAllActionsFromTarget(Node* target);
    void update();

private:
    struct Running {
        Action* action;
        Node* target;
        bool isOver;
    };
    void sweep();

    std::vector<Running> running_;
    bool isUpdating_ = false;
};

}  // namespace STANDIN_NAMESPACE
