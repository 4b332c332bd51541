// A game that is killed in mid-play, for the findings that need to know who points at an object:
// `game [BUG]`. The bugs are model-written, and marked as those of tests/game are.
#include <csignal>
#include <cstdint>

#include "uses.h"

// None of this may reach the trace.
struct Account : Node {
    char password[32] = "correct horse battery staple";
    std::uint64_t balance = 0x1122334455667788;
};

struct Title : Scene {};

template <class Place>
static void visit(int frames) {
    Place* place = make<Place>();
    place->build();
    director()->replaceScene(place);
    for (int frame = 0; frame < frames; ++frame) {
        place->step(frame);
        director()->mainLoop();
    }
}

static void showTitle() {
    director()->replaceScene(make<Title>());
    for (int frame = 0; frame < 10; ++frame) director()->mainLoop();
}

int main(int argc, char** argv) {
    if (argc > 1) plantedBug = argv[1];
    static RefPtr<Account> account = make<Account>();
    director()->runWithScene(make<Title>());
    director()->mainLoop();
    visit<Street>(200);
    for (int round = 0; round < 8; ++round) {
        showTitle();
        visit<Battle>(50);
    }
    if (!bug("listener-cycle-then-exit")) std::raise(SIGKILL);
    isExiting = true;
    director()->end();
    director()->mainLoop();
    return 0;
}
