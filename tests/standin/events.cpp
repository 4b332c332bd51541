#include "events.h"

namespace STANDIN_NAMESPACE {

EventListener* EventDispatcher::addCustomEventListener(const std::string& event,
                                                       const std::function<void()>& callback) {
    EventListener* listener = new EventListener();
    listener->event_ = event;
    listener->callback_ = callback;
    listener->autorelease();
    listeners_.pushBack(listener);
    return listener;
}

void EventDispatcher::removeEventListener(EventListener* listener) { listeners_.eraseObject(listener); }

void EventDispatcher::dispatchCustomEvent(const std::string& event) {
    // A copy, because a callback may add and remove listeners.
    const Vector<EventListener*> listeners = listeners_;
    for (EventListener* listener : listeners) {
        if (listener->event_ == event && listeners_.contains(listener)) listener->callback_();
    }
}

}  // namespace STANDIN_NAMESPACE
