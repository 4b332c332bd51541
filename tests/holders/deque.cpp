// A static deque, which allocates before `main`, and whose blocks keep what it has popped: `game [BUG]`.
#include <deque>

#include "../game/bug.h"
#include "../game/engine.h"

struct Replay : Ref {};
struct Battle : Scene {};
struct Title : Scene {};

static std::deque<Replay*> recent;

template <class Type>
static Type* make() {
    Type* made = new Type();
    made->autorelease();
    return made;
}

static void remember() {
    Replay* replay = make<Replay>();
    replay->retain();
    recent.push_back(replay);
    if (recent.size() <= 2 || bug("never-popped")) return;
    if (!bug("popped-unreleased")) recent.front()->release();
    recent.pop_front();
}

int main(int argc, char** argv) {
    if (argc > 1) plantedBug = argv[1];
    director()->runWithScene(make<Title>());
    for (int visit = 0; visit < 7; ++visit) {
        director()->replaceScene(make<Battle>());
        for (int frame = 0; frame < 60; ++frame) {
            if (frame % 3 == 0) remember();
            director()->mainLoop();
        }
        director()->replaceScene(make<Title>());
        for (int frame = 0; frame < 10; ++frame) director()->mainLoop();
    }
    for (Replay* replay : recent) replay->release();
    recent.clear();
    director()->end();
}
