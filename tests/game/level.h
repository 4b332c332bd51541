// One level. What happens in it is fixed, frame by frame.
#pragma once

#include <deque>

#include "bullets.h"
#include "enemies.h"
#include "hud.h"
#include "loader.h"
#include "player.h"

// A copy of the level's state, which hands its score to the pool when it dies.
class Checkpoint : public Ref {
public:
    CREATE_FUNC(Checkpoint)

    bool init() {
        score_ = new Score();
        return true;
    }

    ~Checkpoint() override {
        if (bug("autorelease-in-destructor")) {
            score_->autorelease();  // guilty in 3.2: autorelease-in-destructor
        } else {
            score_->release();
        }
    }

private:
    Score* score_ = nullptr;
};

class Level : public Scene {
public:
    static Level* create(int number, Profile* profile) {
        Level* level = new Level(number, profile);
        level->init();
        level->autorelease();
        return level;
    }

    ~Level() override { terrain_->release(); }

    bool init() override {
        Loader loader;
        terrain_ = loader.loadTerrain();
        loader.measureRows();
        loader.hasSavedGame(number_);

        addChild(ground_ = Node::create());
        addChild(sky_ = Node::create());
        addChild(hud_ = Hud::create());
        ground_->addChild(player_ = Player::create());
        spawner_.plan(5);
        return true;
    }

    void onEnter() override {
        Scene::onEnter();
        isPaused_ = false;
        scheduleUpdate();
    }

    void onExit() override {
        isPaused_ = true;
        Scene::onExit();
    }

    void update() override {
        if (isPaused_) return;
        ++frame_;
        if (frame_ % 8 == 1) spawnWave();
        if (frame_ % 2 == 0) shoot();
        if (frame_ % 5 == 0 && !enemies_.empty()) kill(enemies_.at(0));
        if (frame_ % 7 == 0) dropCoin();
        switch (frame_) {
            case 3: hud_->closeHint(); break;
            case 4: player_->inventory.put("shield", Item::create()); break;
            case 6: hud_->toastSoon(); break;
            case 9: equip(); break;
            case 11: takeOff(); break;
            case 12: director()->getTextureCache()->removeUnusedTextures(); break;  // guilty: cache-purged
            case 13: hud_->showBanner(); break;
            case 16: hud_->dropBanner(); break;
            case 18: land(); break;
            case 22: Checkpoint::create(); break;
        }
    }

private:
    Level(int number, Profile* profile) : number_(number), profile_(profile) {}

    void spawnWave() {
        Wave* wave = spawner_.takeWave();
        for (int i = 0; i < wave->getSize(); ++i) {
            Enemy* enemy = Enemy::create();
            enemy->onHit = [enemy] { enemy->setPosition(0); };
            if (bug("lambda-holds-owner")) {
                const RefPtr<Enemy> self = enemy;
                enemy->onHit = [self] { self->setPosition(0); };  // guilty: lambda-holds-owner
            }
            enemies_.pushBack(enemy);
            ground_->addChild(enemy);

            Action* advance = MoveBy::create(10, spawner_.distance());
            enemy->runAction(advance);
            if (bug("release-running-action")) advance->release();  // guilty: release-running-action
        }
        wave->release();
    }

    void shoot() {
        Bullet* bullet = bullets_.acquire();
        sky_->addChild(bullet);
        bullet->runAction(MoveBy::create(4, player_->fire()));
        inFlight_.push_back(bullet);
        if (inFlight_.size() <= 3) return;

        Bullet* spent = inFlight_.front();
        inFlight_.pop_front();
        bullets_.recycle(spent);
        if (frame_ == 20 && bug("release-pooled")) spent->release();  // guilty: release-pooled
    }

    void kill(Enemy* enemy) {
        enemy->onHit();
        explode(sky_, enemy->getPosition());
        enemy->removeFromParent();
        if (bug("release-after-remove")) enemy->release();  // guilty: release-after-remove
        enemies_.eraseObject(enemy);

        Score* score = Score::create();
        score->points = terrain_->getWidth();
        profile_->record(score);
    }

    void dropCoin() {
        Sprite* coin = Sprite::create("coin.png");
        if (bug("autorelease-twice")) coin->autorelease();  // guilty: autorelease-twice
        ground_->addChild(coin);
        fadeAway(coin);
        director()->getEventDispatcher()->dispatchCustomEvent("coin");
    }

    void equip() {
        Item* shield = player_->inventory.take("shield");
        player_->setShield(shield);
        player_->setWeapon(Weapon::create());

        Texture2D* armoured = director()->getTextureCache()->addImage("armoured.png");
        player_->setTexture(armoured);
        if (bug("release-borrowed")) armoured->release();  // guilty: release-borrowed
    }

    void takeOff() {
        moveToLayer(player_, sky_);
        exhaust_ = makeSpark(player_->getPosition());
        sky_->addChild(exhaust_);
        if (bug("release-from-own-factory")) exhaust_->release();  // guilty: release-from-own-factory
        shadow_ = Sprite::create("shadow.png");
        ground_->addChild(shadow_);
    }

    void land() {
        moveToLayer(player_, ground_);
        if (bug("reparent-without-retain")) {
            exhaust_->removeFromParent();  // guilty: reparent-without-retain
            ground_->addChild(exhaust_);
        } else {
            moveToLayer(exhaust_, ground_);
        }
        if (bug("delete-child")) {
            delete shadow_;  // guilty: delete-child
        } else {
            shadow_->removeFromParent();
        }
    }

    const int number_;
    Profile* const profile_;
    int frame_ = 0;
    bool isPaused_ = true;
    Terrain* terrain_ = nullptr;
    Spawner spawner_;
    BulletPool bullets_;
    std::deque<Bullet*> inFlight_;
    Vector<Enemy*> enemies_;
    // The tree owns these.
    Node *ground_ = nullptr, *sky_ = nullptr, *exhaust_ = nullptr, *shadow_ = nullptr;
    Hud* hud_ = nullptr;
    Player* player_ = nullptr;
};
