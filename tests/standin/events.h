// Named events. The dispatcher holds each listener until it is removed.
#pragma once

#include <functional>
#include <string>

#include "vector.h"

namespace STANDIN_NAMESPACE {

class Node;

class STANDIN_DLL EventListener : public Counted {
public:
    void setAssociatedNode(Node* node) { _node = node; }

private:
    friend class EventDispatcher;
    Node* _node = nullptr;  // with the engine's name, by which the analysis knows it
    std::string event_;
    std::function<void()> callback_;
};

class STANDIN_DLL EventDispatcher : public Counted {
public:
    EventListener* addCustomEventListener(const std::string& event, const std::function<void()>& callback);
    void removeEventListener(EventListener* listener);
    void dispatchCustomEvent(const std::string& event);

private:
    Vector<EventListener*> listeners_;
};

}  // namespace STANDIN_NAMESPACE
