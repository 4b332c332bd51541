// Uses of dead objects whose counts balance. Without its bug, each does as the help for it says.
#pragma once

#include "leaks.h"

struct Observer {
    virtual void notice() = 0;
};

class News {
public:
    void subscribe(Observer* observer) { observers_.push_back(observer); }
    void unsubscribe() { observers_.clear(); }

    void publish() {
        for (Observer* observer : observers_) observer->notice();
    }

private:
    std::vector<Observer*> observers_;
};
static News news;

// A service that writes to its targets, and never calls them.
class Clock {
public:
    void start(int* ticks) { counters_.push_back(Counter{this, ticks}); }
    void stop() { counters_.clear(); }

    void tick() {
        for (const Counter& counter : counters_) ++*counter.ticks;
    }

private:
    struct Counter {
        Clock* clock;
        int* ticks;
    };
    std::vector<Counter> counters_;
};
static Clock gameClock;

class Lamp : public Node, public Observer {
public:
    void connect() {
        listener_ = director()->getEventDispatcher()->addCustomEventListener("dusk", [this] {  // guilty: listener
            setPosition(1);
        });
        news.subscribe(this);  // guilty: observer
        gameClock.start(&ticks_);
    }

    ~Lamp() override {
        if (!bug("listener")) director()->getEventDispatcher()->removeEventListener(listener_);
        if (!bug("observer")) news.unsubscribe();
        if (!bug("write")) gameClock.stop();
    }

    void notice() override { setPosition(2); }

private:
    EventListener* listener_ = nullptr;
    int ticks_ = 0;
};

struct Spark : Node {
    char state[4000];
};

class Street : public Scene {
public:
    void build() {
        addChild(lamp_ = make<Lamp>());
        lamp_->connect();
        addChild(crowd_ = make<Node>());
        for (int i = 0; i < 3; ++i) crowd_->addChild(make<Node>());
        addChild(target_ = make<Node>());
        setSign(make<Node>());
        boss_ = make<Spark>();  // guilty: late-use
        if (!bug("late-use")) addChild(boss_);
    }

    ~Street() override { sign_->release(); }

    void setSign(Node* sign) {
        if (!bug("setter")) sign->retain();
        if (sign_) sign_->release();  // guilty: setter
        if (bug("setter")) sign->retain();
        sign_ = sign;
    }

    void disperse() {
        Vector<Node*> leaving;
        std::vector<Node*> seen(crowd_->getChildren().begin(), crowd_->getChildren().end());
        seen.push_back(seen.front());
        for (Node* person : seen) {
            person->setPosition(0);
            if (bug("loop")) person->removeFromParent();  // guilty: loop
            else if (!leaving.contains(person)) leaving.pushBack(person);
        }
        for (Node* person : leaving) person->removeFromParent();
    }

    void switchOff() { lamp_->removeFromParent(); }  // guilty: write

    void hit() {
        target_->removeFromParent();  // guilty: member
        if (!bug("member")) target_ = nullptr;
    }

    void step(int frame) {
        if (frame == 2) setSign(sign_);
        if (frame == 3) disperse();
        if (frame == 4) switchOff();
        if (frame == 5) hit();
        if (frame == 6 && target_) target_->setPosition(0);
        if (frame == 8) director()->getEventDispatcher()->dispatchCustomEvent("dusk");
        if (frame == 9) news.publish();
        if (frame == 10) gameClock.tick();
        // Some megabytes of dead objects come between the boss's death and its use.
        for (int i = 0; i < 10; ++i) make<Spark>();
        if (frame == 199) boss_->setPosition(0);
    }

private:
    Lamp* lamp_ = nullptr;
    Node *crowd_ = nullptr, *target_ = nullptr, *sign_ = nullptr;
    Spark* boss_ = nullptr;
};
