// The player's ship and what it carries.
#pragma once

#include <string>

#include "assets.h"
#include "effects.h"

class Weapon : public Ref {
public:
    CREATE_FUNC(Weapon)
    bool init() { return true; }
    virtual int getRange() const { return 12; }
};

class Item : public Ref {
public:
    CREATE_FUNC(Item)
    bool init() { return true; }
    virtual int getValue() const { return 5; }
};

// Lives as a member of the player.
class Inventory : public Ref {
public:
    void put(const std::string& slot, Item* item) { items_.insert(slot, item); }

    // The item lasts until the end of the frame.
    Item* take(const std::string& slot) {
        Item* item = items_.at(slot);
        if (item && !bug("erase-then-use")) {
            item->retain();
            item->autorelease();
        }
        items_.erase(slot);  // guilty: erase-then-use
        return item;
    }

private:
    Map<std::string, Item*> items_;
};

// Follows the player, who owns it.
class Drone : public Node {
public:
    CREATE_FUNC(Drone)

    void follow(Node* leader) {
        leader_ = leader;
        if (bug("retain-cycle")) heldLeader_ = leader;  // guilty: retain-cycle
    }

    void update() override { setPosition(leader_->getPosition() - 1); }

private:
    Node* leader_ = nullptr;
    RefPtr<Node> heldLeader_;
};

class Player : public Sprite {
public:
    CREATE_FUNC(Player)

    ~Player() override {
        CC_SAFE_RELEASE(weapon_);
        CC_SAFE_RELEASE(shield_);
        CC_SAFE_RELEASE(recoil_);
        if (!bug("destructor-forgets")) CC_SAFE_RELEASE(shot_);
    }

    bool init() override {
        initWithFile("ship.png");
        if (bug("setter-bypassed")) {
            weapon_ = Weapon::create();  // guilty: setter-bypassed
        } else {
            setWeapon(Weapon::create());
        }

        recoil_ = MoveBy::create(1, -1);  // guilty: action-not-retained
        if (!bug("action-not-retained")) recoil_->retain();

        shot_ = Audio::getInstance()->load("shot");
        shot_->retain();  // guilty: destructor-forgets

        drone_ = Drone::create();
        drone_->follow(this);
        return true;
    }

    void setWeapon(Weapon* weapon) {
        if (weapon == weapon_) return;
        CC_SAFE_RETAIN(weapon);  // guilty: setter-keeps-old
        if (!bug("setter-keeps-old")) CC_SAFE_RELEASE(weapon_);
        weapon_ = weapon;
    }

    void setShield(Item* shield) { assignRetained(shield_, shield); }

    // Gives the shot's range.
    int fire() {
        shot_->play();
        runAction(recoil_);
        drone_->update();
        return weapon_->getRange();
    }

    Inventory inventory;

private:
    Weapon* weapon_ = nullptr;
    Item* shield_ = nullptr;
    Action* recoil_ = nullptr;
    Sound* shot_ = nullptr;
    RefPtr<Drone> drone_;
};
