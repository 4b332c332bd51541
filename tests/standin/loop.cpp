#include "loop.h"

#include <algorithm>

#include "pools.h"

namespace STANDIN_NAMESPACE {

Scene::Scene() {
    if (kRules != Rules::V3_5) return;
    camera_ = Node::create();
    addChild(camera_);
}

void Scene::removeAllChildren() {
    if (!camera_) return Node::removeAllChildren();
    camera_->retain();
    Node::removeAllChildren();
    addChild(camera_);
    camera_->release();
}

static Director* theDirector = nullptr;

Director* Director::getInstance() {
    if (!theDirector) theDirector = new Director();
    return theDirector;
}

Director::~Director() { theDirector = nullptr; }

void Director::pushScene(Scene* scene) {
    stack_.pushBack(scene);
    next_ = scene;
    cleansUp_ = false;
}

void Director::replaceScene(Scene* scene) {
    pushScene(scene);
    stack_.erase(stack_.size() - 2);
    cleansUp_ = true;
}

void Director::popScene() {
    stack_.popBack();
    if (stack_.empty()) return end();
    next_ = stack_.back();
    cleansUp_ = true;
}

void Director::mainLoop() {
    if (isEnding_) return purge();
    stepActions();
    for (Node* node : std::vector<Node*>(updated_)) {
        if (std::count(updated_.begin(), updated_.end(), node) > 0 && node->isRunning()) node->update(0);
    }
    if (next_) {
        leaveScene(cleansUp_);
        std::swap(running_, next_);
        running_->retain();
        running_->onEnter();
    }
    ++frames_;
#ifdef STANDIN_2_2
    CCPoolManager::sharedPoolManager()->pop();
#else
    PoolManager::getInstance()->getCurrentPool()->clear();
#endif
}

void Director::stepActions() {
    // Held, because a step may stop any action.
    Vector<Counted*> held;
    const std::vector<Running> actions = actions_;
    for (const Running& running : actions) {
        held.pushBack(running.action);
        held.pushBack(running.target);
    }
    for (const Running& running : actions) {
        if (!running.target->isRunning()) continue;
        running.action->step(0);
        if (running.action->isDone()) stopAction(running.action);
    }
}

void Director::stopAction(Action* action) {
    const auto place = std::find_if(actions_.begin(), actions_.end(),
                                    [action](const Running& running) { return running.action == action; });
    if (place == actions_.end()) return;
    Node* const target = place->target;
    actions_.erase(place);
    action->release();
    target->release();
}

void Director::leaveScene(bool cleansUp) {
    if (!running_) return;
    running_->onExit();
    if (cleansUp) running_->cleanup();
    running_->release();
    running_ = nullptr;
}

void Director::purge() {
    isEnding_ = false;
    leaveScene(true);
    next_ = nullptr;
    stack_.clear();
#ifndef AX_VERSION
    release();
#endif
}

void Node::runAction(Action* action) {
    stopActions_ = [](Node* node) { node->stopAllActions(); };
    action->retain();
    retain();
    Director::getInstance()->actions_.push_back(Director::Running{action, this});
    action->startWithTarget(this);
}

void Node::stopAllActions() {
    Director& director = *Director::getInstance();
    for (const Director::Running& running : std::vector<Director::Running>(director.actions_)) {
        if (running.target == this) director.stopAction(running.action);
    }
}

void Node::scheduleUpdate() {
    unschedule_ = [](Node* node) { node->unscheduleUpdate(); };
    Director::getInstance()->updated_.push_back(this);
}

void Node::unscheduleUpdate() {
    std::vector<Node*>& updated = Director::getInstance()->updated_;
    updated.erase(std::remove(updated.begin(), updated.end(), this), updated.end());
}

}  // namespace STANDIN_NAMESPACE
