#include "action.h"

namespace STANDIN_NAMESPACE {

MoveBy* MoveBy::create(int frames, int distance) {
    MoveBy* action = new MoveBy();
    action->frames_ = frames;
    action->distance_ = distance;
    action->autorelease();
    return action;
}

bool MoveBy::step(Node* target) {
    target->setPosition(target->getPosition() + distance_ / frames_);
    return ++done_ >= frames_;
}

CallFunc* CallFunc::create(const std::function<void()>& function) {
    CallFunc* action = new CallFunc();
    action->function_ = function;
    action->autorelease();
    return action;
}

bool CallFunc::step(Node*) {
    function_();
    return true;
}

Sequence* Sequence::create(Action* first, Action* second) {
    Sequence* action = new Sequence();
    action->parts_[0] = first;
    action->parts_[1] = second;
    for (Action* part : action->parts_) part->retain();
    action->autorelease();
    return action;
}

Sequence::~Sequence() {
    for (Action* part : parts_) part->release();
}

void Sequence::start() {
    current_ = 0;
    for (Action* part : parts_) part->start();
}

bool Sequence::step(Node* target) {
    if (current_ < 2 && parts_[current_]->step(target)) ++current_;
    return current_ == 2;
}

ActionManager::~ActionManager() {
    for (Running& running : running_) running.isOver = true;
    sweep();
}

void ActionManager::addAction(Action* action, Node* target) {
    action->retain();
    target->retain();
    running_.push_back(Running{action, target, false});
    action->start();
}

void ActionManager::removeAllActionsFromTarget(Node* target) {
    for (Running& running : running_) running.isOver |= running.target == target;
    // An action may stop its own target, and both have to last until its step returns.
    if (!isUpdating_) sweep();
}

void ActionManager::update() {
    isUpdating_ = true;
    for (std::size_t i = 0, count = running_.size(); i < count; ++i) {
        const Running running = running_[i];
        if (!running.isOver && running.action->step(running.target)) running_[i].isOver = true;
    }
    isUpdating_ = false;
    sweep();
}

void ActionManager::sweep() {
    std::vector<Running> going, over;
    for (const Running& running : running_) (running.isOver ? over : going).push_back(running);
    running_.swap(going);
    for (const Running& running : over) {
        running.action->release();
        running.target->release();
    }
}

}  // namespace STANDIN_NAMESPACE
