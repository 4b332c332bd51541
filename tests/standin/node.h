// The node tree.
#pragma once

#include <algorithm>

#include "defect.h"
#include "director.h"
#include "flavour.h"
#include "retaining_list.h"

namespace standin {

// Counted, because in 2.2 a pool holds it too and it can outlive its node.
struct ChildList : Ref, RetainingList {
    Ref* at(std::size_t index) const { return elements[index]; }
    Ref* objectAtIndex(unsigned index) const { return elements[index]; }
};

class Node : public Ref {
public:
    Node() { startDirectorOnce(); }

    ~Node() override {
        if (!children_) return;
        orphanChildren();
        if (planted(Defect::ChildrenLeak)) children_->elements.clear();
        children_->release();
    }

    bool init() { return true; }

    Node* getParent() { return parent_; }
    std::size_t getChildrenCount() const { return children_ ? children_->elements.size() : 0; }
#ifdef STANDIN_2_2
    ChildList* getChildren() { return children_; }
#else
    ChildList& getChildren() { return *children_; }
#endif

    void addChild(Node* child) {
        if (!children_) makeChildList();
        children_->append(child);
        child->parent_ = this;
        if (planted(Defect::ChildFirst)) std::swap(children_->elements.front(), children_->elements.back());
    }

    void removeChild(Node* child) {
        if (child->parent_ != this) return;
        if (!planted(Defect::StaleParent)) child->parent_ = nullptr;
        RetainingList::Position position = children_->findOnly(child);
        if (position == children_->elements.end()) return;
        if (planted(Defect::SiblingSwap)) {
            const RetainingList::Position last = children_->elements.end() - 1;
            std::iter_swap(position, last);
            position = last;
        }
        children_->releaseAt(position);
    }

    void removeAllChildren() {
        if (!children_) return;
        orphanChildren();
        children_->releaseAll();
    }

    void removeFromParent() {
        if (parent_) parent_->removeChild(this);
    }

private:
    void makeChildList() {
        children_ = new ChildList();
        if (kRules == Rules::V2_2) children_->autorelease()->retain();
    }

    void orphanChildren() {
        for (Ref* child : children_->elements) static_cast<Node*>(child)->parent_ = nullptr;
    }

    Node* parent_ = nullptr;
    ChildList* children_ = nullptr;
};

}  // namespace standin
