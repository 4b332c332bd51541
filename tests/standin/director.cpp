#include "director.h"

#include "pools.h"
#include "sprite.h"

namespace STANDIN_NAMESPACE {

static Director* sharedDirector = nullptr;

Director* Director::getInstance() {
    if (!sharedDirector) sharedDirector = new Director();
    return sharedDirector;
}

Director::Director() {
    scheduler_ = new Scheduler();
    actionManager_ = new ActionManager();
    eventDispatcher_ = new EventDispatcher();
    textureCache_ = new TextureCache();
}

Director::~Director() {
    actionManager_->release();
    eventDispatcher_->release();
    scheduler_->release();
    textureCache_->release();
#ifdef STANDIN_2_2
    CCPoolManager::purgePoolManager();
#else
    PoolManager::destroyInstance();
#endif
    sharedDirector = nullptr;
}

void Director::pushScene(Scene* scene) { scenesStack_.pushBack(scene); }

void Director::replaceScene(Scene* scene) {
    popScene();
    scenesStack_.pushBack(scene);
}

void Director::popScene() {
    if (scenesStack_.back() != runningScene_) scenesStack_.back()->cleanup();
    scenesStack_.popBack();
}

void Director::popToRootScene() {
    while (scenesStack_.size() > 1) popScene();
}

void Director::setNextScene() {
    Scene* next = scenesStack_.empty() ? nullptr : scenesStack_.back();
    if (next == runningScene_) return;
    if (runningScene_) {
        runningScene_->onExit();
        if (!scenesStack_.contains(runningScene_)) runningScene_->cleanup();
        runningScene_->release();
    }
    runningScene_ = next;
    if (runningScene_) {
        runningScene_->retain();
        runningScene_->onEnter();
    }
}

void Director::mainLoop() {
    actionManager_->update();
    scheduler_->update();
    setNextScene();
#ifdef STANDIN_2_2
    CCPoolManager::sharedPoolManager()->pop();
#else
    PoolManager::getInstance()->getCurrentPool()->clear();
#endif
}

void Director::end() {
    while (!scenesStack_.empty()) popScene();
    setNextScene();
    release();
}

void Node::runAction(Action* action) {
    stopActions_ = [](Node* node) { sharedDirector->getActionManager()->removeAllActionsFromTarget(node); };
    Director::getInstance()->getActionManager()->addAction(action, this);
}

void Node::scheduleUpdate() {
    if (unschedule_) return;
    unschedule_ = [](Node* node) { sharedDirector->getScheduler()->unscheduleUpdate(node); };
    Director::getInstance()->getScheduler()->scheduleUpdate(this);
}

}  // namespace STANDIN_NAMESPACE
