// Leaks, cycles and piles. With `every-leak` they are all there at once.
#pragma once

#include <functional>
#include <vector>

#include "../game/bug.h"
#include "../game/engine.h"

inline bool leak(const char* name) { return bug(name) || bug("every-leak"); }

template <class Made>
Made* make() {
    Made* made = new Made();
    made->autorelease();
    return made;
}

struct Shell : Node {};
struct Streak : Node {};
struct Receipt : Ref {};
struct Recruit : Node {};
struct Route : Ref {};

struct Cannon {
    static void fire(Node* field) {
        Shell* shell = make<Shell>();
        if (leak("static-function")) shell->retain();  // guilty: static-function
        field->addChild(shell);
        shell->removeFromParent();
    }
};

// Its own leak must not hide that of its streaks, and its correct line must not be blamed.
class Archer : public Node {
public:
    Archer() : bow_(new Node()) {}
    ~Archer() override { bow_->release(); }

    void shoot() {
        streak_ = make<Streak>();
        addChild(streak_);
        if (leak("behind-a-leak")) streak_->retain();  // guilty: behind-a-leak
        streak_->removeFromParent();
    }

private:
    Node* bow_;
    Streak* streak_ = nullptr;
};

struct HealthBar : Node {
    void watch(Node* tower) {
        plain = tower;
        if (leak("cycle")) held = tower;  // guilty: cycle
    }

    Node* plain = nullptr;
    RefPtr<Node> held;
};

struct Tower : Node {
    void build() {
        HealthBar* bar = make<HealthBar>();
        addChild(bar);
        bar->watch(this);
    }
};

class Shop : public Ref {
public:
    static Shop* getInstance() {
        static Shop* const instance = new Shop();
        return instance;
    }

    void sell() {
        receipts_.pushBack(make<Receipt>());  // guilty: pile
        if (receipts_.size() > 4 && !leak("pile")) receipts_.erase(0);
    }

private:
    Vector<Receipt*> receipts_;
};

// It is not counted, and holds something that is.
struct Planner {
    Planner() { routes.pushBack(make<Route>()); }
    Vector<Route*> routes;
};

// Between the list and its parent, only the reference of `enlist` keeps a recruit alive.
class Barracks : public Node {
public:
    void enlist() {
        Recruit* recruit = make<Recruit>();
        recruit->retain();  // guilty: needed-retain
        waiting_.pushBack(recruit);
    }

    void deploy() {
        Recruit* recruit = waiting_.back();
        waiting_.popBack();
        addChild(recruit);
        if (!leak("needed-retain")) recruit->release();
    }

private:
    Vector<Recruit*> waiting_;
};

static bool isExiting;

// As in the engine, its listener is removed when it dies, or else when the game exits.
class Panel : public Node {
public:
    void listen() {
        RefPtr<Node> self;
        if (bug("listener-cycle") || bug("listener-cycle-then-exit")) self = this;
        listener_ = director()->getEventDispatcher()->addCustomEventListener("tap", [self] {});  // guilty: listener-cycle
        listener_->setAssociatedNode(this);
    }

    ~Panel() override {
        if (!isExiting) director()->getEventDispatcher()->removeEventListener(listener_);
    }

private:
    EventListener* listener_ = nullptr;
};

class Battle : public Scene {
public:
    void build() {
        addChild(archer_ = make<Archer>());
        if (leak("owner")) archer_->retain();  // guilty: owner
        addChild(barracks_ = make<Barracks>());
        barracks_->enlist();
        Tower* tower = make<Tower>();
        addChild(tower);
        tower->build();
        Panel* panel = make<Panel>();
        addChild(panel);
        panel->listen();
        planner_ = new Planner();  // guilty: plain-owner
        listener_ = director()->getEventDispatcher()->addCustomEventListener("never", [] {});  // guilty: listeners
    }

    ~Battle() override {
        if (!leak("plain-owner")) delete planner_;
        if (!leak("listeners")) director()->getEventDispatcher()->removeEventListener(listener_);
    }

    void step(int frame) {
        if (frame == 5) barracks_->deploy();
        if (frame % 4) return;
        Cannon::fire(this);
        archer_->shoot();
        Shop::getInstance()->sell();
    }

private:
    Archer* archer_ = nullptr;
    Barracks* barracks_ = nullptr;
    Planner* planner_ = nullptr;
    EventListener* listener_ = nullptr;
};
