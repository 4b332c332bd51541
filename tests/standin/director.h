// The scene stack, the main loop and the services that they drive.
#pragma once

#include "action.h"
#include "events.h"
#include "node.h"
#include "scheduler.h"

namespace STANDIN_NAMESPACE {

class TextureCache;

class Scene : public Node {};

class STANDIN_DLL Director : public Counted {
public:
    static Director* getInstance();

    Scheduler* getScheduler() const { return scheduler_; }
    ActionManager* getActionManager() const { return actionManager_; }
    EventDispatcher* getEventDispatcher() const { return eventDispatcher_; }
    TextureCache* getTextureCache() const { return textureCache_; }
    Scene* getRunningScene() const { return runningScene_; }

    // The top of the stack becomes the running scene in the next frame.
    void runWithScene(Scene* scene) { pushScene(scene); }
    void pushScene(Scene* scene);
    void replaceScene(Scene* scene);
    void popScene();
    void popToRootScene();

    void mainLoop();
    // Destroys the scenes, the services, the Director and the pools, at once.
    void end();

private:
    Director();
    ~Director() override;
    void setNextScene();

    Scheduler* scheduler_;
    ActionManager* actionManager_;
    EventDispatcher* eventDispatcher_;
    TextureCache* textureCache_;
    Vector<Scene*> scenesStack_;
    Scene* runningScene_ = nullptr;
};

}  // namespace STANDIN_NAMESPACE
