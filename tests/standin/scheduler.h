// Calls each frame, and calls after a delay. As in 3.x, it does not retain their targets.
#pragma once

#include <functional>
#include <vector>

#include "node.h"

namespace STANDIN_NAMESPACE {

class STANDIN_DLL Scheduler : public Counted {
public:
    void scheduleUpdate(Node* target);
    void unscheduleUpdate(Node* target);
    void scheduleOnce(int frames, const std::function<void()>& callback);
    void update();

private:
    struct Timer {
        int framesLeft;
        std::function<void()> callback;
    };
    std::vector<Node*> targets_;  // null where one left during an update
    std::vector<Timer> timers_;
};

}  // namespace STANDIN_NAMESPACE
