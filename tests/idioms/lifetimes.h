// The two ways in which each holder of hidden.h and threads.h is used.
#pragma once

#include <memory>

#include "idiom.h"

// One holder is destroyed at shutdown, and the other is a singleton that never is.
template <template <class> class Holder>
class ForTheRun : public Idiom {
public:
    ForTheRun() {
        static Holder<UntilExit>* singleton = new Holder<UntilExit>();
        for (int i = 0; i < 2; ++i) {
            singleton->add();
            untilShutdown_.add();
        }
    }

private:
    struct UntilExit;
    struct UntilShutdown;
    Holder<UntilShutdown> untilShutdown_;
};

// One holder dies with the level, and the other lasts through the menu until the next level begins.
template <template <class> class Holder>
class PerLevel : public Idiom {
    void beginLevel(Scene*, int) override {
        results_.reset();
        results_.reset(new Holder<UntilNextLevel>());
        props_.reset(new Holder<UntilLevelEnds>());
    }

    void step(Scene*, int frame) override {
        if (frame % 20 == 1) props_->add();
        if (frame % 20 == 10) results_->add();
    }

    void endLevel() override { props_.reset(); }

    struct UntilLevelEnds;
    struct UntilNextLevel;
    std::unique_ptr<Holder<UntilLevelEnds>> props_;
    std::unique_ptr<Holder<UntilNextLevel>> results_;
};
