// An app that uses a dead object before its start, or after it: `app FOLDER before|after|never`.
#include <string>

#include "cocos2d.h"
#include "poolproof.h"

using namespace cocos2d;

static void useDead() {
    Node* node = new Node();
    node->release();
    node->retain();
}

static void play(int objects) {
    for (int i = 0; i < objects; ++i) (new Node())->autorelease();
    PoolManager::getInstance()->getCurrentPool()->clear();
}

int main(int argc, char** argv) {
    const std::string when = argc > 2 ? argv[2] : "";
    // More than one step of the file's growth.
    play(when == "never" ? 800000 : 5000);
    if (when == "before") useDead();
    if (when != "never") POOLPROOF_START(argv[1]);
    play(5000);
    if (when == "after") useDead();
    return 0;
}
