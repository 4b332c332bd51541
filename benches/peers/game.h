// The `game` workload. It mirrors game.rs.
#pragma once
#include "node.h"
#include "workloads.h"

namespace {

constexpr int textureCount = 16;

class Thing;

struct Event {
    enum Kind { SparkExpired, EnemyExpired, NextTexture };

    Thing* thing;
    Kind kind;
    uint64_t texture;
};

std::vector<Event> events;

class Thing : public Node {
public:
    using Node::Node;

    virtual void update() {
        if (advance()) events.push_back({this, Event::SparkExpired, 0});
    }

    void walk() {
        update();
        forEachChild([](Node* child) { static_cast<Thing*>(child)->walk(); });
    }

protected:
    bool advance() {
        body.position += body.velocity;
        return --body.life == 0;
    }
};

class Textured : public Thing {
public:
    using Thing::Thing;
    ~Textured() override { setTexture(nullptr); }

    void setTexture(Counted* next) {
        if (next) next->retain();
        if (texture) texture->release();
        texture = next;
    }

private:
    Counted* texture = nullptr;
};

class Sprite final : public Textured {
public:
    using Textured::Textured;

    void update() override {
        advance();
        quad[0] = body.position;
    }

private:
    uint64_t quad[8] = {};
};

class Enemy final : public Textured {
public:
    Enemy(const Body& body, Counted* sound) : Textured(body), sound(sound) { sound->retain(); }

    ~Enemy() override {
        enterInChecksum(body.position);
        sound->release();
    }

    void update() override {
        const uint64_t age = ++state[0];
        if (advance()) {
            events.push_back({this, Event::EnemyExpired, 0});
        } else if (age % 8 == 0) {
            events.push_back({this, Event::NextTexture, age / 8 % textureCount});
        }
    }

private:
    Counted* sound;
    uint64_t state[28] = {};
};

class Container final : public Node {
public:
    using Node::Node;

    void insert(Node* item) {
        item->retain();
        items.push_back(item);
    }

    void erase(Node* item) {
        items.erase(std::find(items.begin(), items.end(), item));
        item->release();
    }

    std::vector<Node*> items;
};

class Shooter {
public:
    Shooter() {
        for (Thing*& texture : textures) texture = new Thing(body());
        scene->addChild(enemyLayer);
        scene->addChild(sparkLayer);
    }

    void frame() {
        for (int texture = 0; texture < 10; ++texture) {
            addEnemy(textures[texture]);
            for (int i = 0; i < 4; ++i) sparkLayer->addChild(autoreleased(new Thing(body(1 + random.below(32)))));
            for (int i = 0; i < 2; ++i) autoreleased(new Thing(body()));
        }
        update();
        uint64_t aim = 0;
        for (Node* enemy : enemies->items) aim += enemy->body.position;
        enterInChecksum(aim);
        drain();
    }

private:
    Body body(uint64_t life = UINT64_MAX) {
        ++serial;
        return {serial, life, 0, serial % 8};
    }

    void addEnemy(Thing* texture) {
        Enemy* enemy = autoreleased(new Enemy(body(1 + random.below(64)), sound));
        enemy->setTexture(texture);
        for (int i = 0; i < 3; ++i) {
            Sprite* sprite = autoreleased(new Sprite(body()));
            sprite->setTexture(texture);
            enemy->addChild(sprite);
        }
        enemyLayer->addChild(enemy);
        enemies->insert(enemy);
    }

    void update() {
        scene->walk();
        for (const Event& event : events) {
            if (event.kind == Event::NextTexture) {
                static_cast<Enemy*>(event.thing)->setTexture(textures[event.texture]);
                continue;
            }
            if (event.kind == Event::EnemyExpired) enemies->erase(event.thing);
            event.thing->removeFromParent();
        }
        events.clear();
    }

    uint64_t serial = 0;
    Random random{0};
    Thing* scene = new Thing(body());
    Thing* enemyLayer = new Thing(body());
    Thing* sparkLayer = new Thing(body());
    Container* enemies = new Container(body());
    Thing* sound = new Thing(body());
    Thing* textures[textureCount];
};

double game() {
    Shooter shooter;
    return timed(2000, 100, [&] { shooter.frame(); });
}

}  // namespace
