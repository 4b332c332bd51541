// An object pool. It owns each bullet that it ever made, in flight or not.
#pragma once

#include <vector>

#include "bug.h"
#include "engine.h"

class Bullet : public Sprite {};

class BulletPool {
public:
    ~BulletPool() {
        for (Bullet* bullet : bug("pool-forgets-busy") ? idle_ : all_) bullet->release();
    }

    Bullet* acquire() {
        if (idle_.empty()) {
            Bullet* bullet = new Bullet();  // guilty: pool-forgets-busy
            bullet->initWithFile("bullet.png");
            all_.push_back(bullet);
            return bullet;
        }
        Bullet* bullet = idle_.back();
        idle_.pop_back();
        return bullet;
    }

    void recycle(Bullet* bullet) {
        bullet->removeFromParent();
        idle_.push_back(bullet);
    }

private:
    std::vector<Bullet*> all_, idle_;
};
