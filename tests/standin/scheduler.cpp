#include "scheduler.h"

#include <algorithm>

namespace STANDIN_NAMESPACE {

void Scheduler::scheduleUpdate(Node* target) { targets_.push_back(target); }

void Scheduler::unscheduleUpdate(Node* target) {
    for (Node*& scheduled : targets_) {
        if (scheduled == target) scheduled = nullptr;
    }
}

void Scheduler::scheduleOnce(int frames, const std::function<void()>& callback) {
    timers_.push_back(Timer{frames, callback});
}

void Scheduler::update() {
    for (std::size_t i = 0, count = targets_.size(); i < count; ++i) {
        if (targets_[i]) targets_[i]->update();
    }
    targets_.erase(std::remove(targets_.begin(), targets_.end(), nullptr), targets_.end());

    std::vector<Timer> timers;
    timers.swap(timers_);
    for (Timer& timer : timers) {
        if (--timer.framesLeft > 0) {
            timers_.push_back(std::move(timer));
        } else {
            timer.callback();
        }
    }
}

}  // namespace STANDIN_NAMESPACE
