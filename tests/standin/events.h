// Named events. The dispatcher holds each listener until it is removed.
#pragma once

#include <functional>
#include <string>

#include "vector.h"

namespace STANDIN_NAMESPACE {

class EventListener : public Counted {
private:
    friend class EventDispatcher;
    std::string event_;
    std::function<void()> callback_;
};

class EventDispatcher : public Counted {
public:
    EventListener* addCustomEventListener(const std::string& event, const std::function<void()>& callback);
    void removeEventListener(EventListener* listener);
    void dispatchCustomEvent(const std::string& event);

private:
    Vector<EventListener*> listeners_;
};

}  // namespace STANDIN_NAMESPACE
