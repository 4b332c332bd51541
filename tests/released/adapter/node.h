// The node tree.
#pragma once

#include <algorithm>

#include "defect.h"
#include "director.h"
#include "flavour.h"
#include "retaining_list.h"

namespace standin {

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

    void addChild(Node* child) {
        if (!children_) makeChildList();
        children_->append(child);
        child->parent_ = this;
    }

    void removeChild(Node* child) {
        if (child->parent_ != this) return;
        child->parent_ = nullptr;
        RetainingList::Position position = children_->find(child);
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
    // Counted, because in 2.2 a pool holds it too and it can outlive its node.
    struct ChildList : Ref, RetainingList {};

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
