// Enemies, and the waves that they come in.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "effects.h"

class Enemy : public Sprite {
public:
    CREATE_FUNC(Enemy)
    bool init() override { return initWithFile("enemy.png"); }

    std::function<void()> onHit;
};

class Wave : public Ref {
public:
    CREATE_FUNC(Wave)
    bool init() { return true; }
    virtual int getSize() const { return 2; }
};

class Path : public Ref {
public:
    virtual int length() const { return 20; }
};

// Remembers the paths that it was shown, until it is told to forget them.
class Navigator {
public:
    void consider(Path* path) { paths_.pushBack(path); }
    int shortest() const { return paths_.at(0)->length(); }
    void forget() { paths_.clear(); }

private:
    Vector<Path*> paths_;
};

class Spawner {
public:
    ~Spawner() {
        for (Wave* wave : waves_) wave->release();
    }

    void plan(int waves) {
        for (int i = 0; i < waves; ++i) {
            Wave* wave = Wave::create();  // guilty: std-container-not-retained
            if (!bug("std-container-not-retained")) wave->retain();
            waves_.push_back(wave);
        }
    }

    // The caller takes over the spawner's reference.
    Wave* takeWave() {
        Wave* wave = waves_.front();
        waves_.pop_front();
        return wave;
    }

    int distance() {
        Path straight;
        navigator_.consider(&straight);  // guilty: stack-object-kept
        const int length = navigator_.shortest();
        if (!bug("stack-object-kept")) navigator_.forget();
        return length;
    }

private:
    std::deque<Wave*> waves_;
    Navigator navigator_;
};
