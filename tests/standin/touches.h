// Touch dispatch for loop.h. In 2.2 a handler holds its delegate; later, nothing holds the node.
#pragma once

#include <functional>
#include <vector>

#include "node.h"

namespace STANDIN_NAMESPACE {

#ifdef STANDIN_2_2

struct CCTouch : CCObject {};
struct CCEvent {};
using CCSet = CCArray;

class CCTouchDelegate {
public:
    virtual ~CCTouchDelegate() = default;
    virtual bool ccTouchBegan(CCTouch*, CCEvent*) = 0;
};

class Dispatcher {
public:
    void setDispatchEvents(bool) {}

    void addTargetedDelegate(CCTouchDelegate* delegate, int, bool) {
        Handler* const handler = new Handler();
        handler->delegate = delegate;
        handler->held.pushBack(dynamic_cast<CCObject*>(delegate));
        handler->autorelease();
        handlers_.pushBack(handler);
    }

    void removeDelegate(CCTouchDelegate* delegate) {
        for (Handler* handler : handlers_) {
            if (handler->delegate == delegate) return handlers_.eraseObject(handler);
        }
    }

    void touchesBegan(CCSet*, CCEvent*) {
        for (Handler* handler : Vector<Handler*>(handlers_)) {
            if (handler->delegate->ccTouchBegan(nullptr, nullptr)) return;
        }
    }

    void touchesEnded(CCSet*, CCEvent*) {}

private:
    struct Handler : CCObject {
        CCTouchDelegate* delegate = nullptr;
        Vector<CCObject*> held;
    };
    Vector<Handler*> handlers_;
};

#else

struct Touch {};
struct Event {};

struct EventTouch : Event {
    enum class EventCode { BEGAN, ENDED };
    void setEventCode(EventCode given) { code = given; }
    void setTouches(const std::vector<Touch*>&) {}
    EventCode code = EventCode::BEGAN;
};

struct EventListener : Counted {
    static EventListener* create() {
        EventListener* const listener = new EventListener();
        listener->autorelease();
        return listener;
    }
    void setSwallowTouches(bool) {}

    std::function<bool(Touch*, Event*)> onTouchBegan;
    Node* node = nullptr;  // null if its priority is fixed
};
using EventListenerTouchOneByOne = EventListener;

class Dispatcher {
public:
    Dispatcher() { current() = this; }
    ~Dispatcher() { current() = nullptr; }

    void setEnabled(bool) {}
    void addEventListenerWithFixedPriority(EventListener* listener, int) { listeners_.pushBack(listener); }
    void removeEventListener(EventListener* listener) { listeners_.eraseObject(listener); }

    void addEventListenerWithSceneGraphPriority(EventListener* listener, Node* node) {
        listener->node = node;
        node->unlisten_ = [](Node* dying) { current()->removeEventListenersForTarget(dying); };
        listeners_.pushBack(listener);
    }

    void removeEventListenersForTarget(Node* node) {
        for (EventListener* listener : Vector<EventListener*>(listeners_)) {
            if (listener->node == node) removeEventListener(listener);
        }
    }

    void dispatchEvent(EventTouch* event) {
        if (event->code != EventTouch::EventCode::BEGAN) return;
        for (EventListener* listener : Vector<EventListener*>(listeners_)) {
            const bool isPaused = listener->node && !listener->node->isRunning();
            if (!isPaused && listener->onTouchBegan(nullptr, event)) return;
        }
    }

private:
    static Dispatcher*& current() {
        static Dispatcher* dispatcher = nullptr;
        return dispatcher;
    }

    Vector<EventListener*> listeners_;
};
using EventDispatcher = Dispatcher;

#endif

}  // namespace STANDIN_NAMESPACE
