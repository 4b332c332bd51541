// The C++ peers: `cpp`, and `cpp-tuned` with -DTUNED. This mirrors workloads.rs.
#include <cinttypes>
#include <cstdio>
#include <string>

#include "game.h"
#include "node.h"
#include "workloads.h"

namespace {

Node* create(uint64_t serial) { return autoreleased(new Node(serial)); }

Node* add(Node* parent, uint64_t serial) {
    Node* child = create(serial);
    parent->addChild(child);
    return child;
}

double churn() {
    uint64_t serial = 0;
    return timed(400, 10000, [&] {
        for (int i = 0; i < 10000; ++i) create(serial++);
        drain();
    });
}

double scene() {
    uint64_t serial = 0;
    return timed(200, 10101, [&] {
        Node* root = new Node(serial++);
        for (int i = 0; i < 100; ++i) {
            Node* group = add(root, serial++);
            for (int j = 0; j < 100; ++j) add(group, serial++);
        }
        drain();
        root->release();
    });
}

// Gives the place of the last node.
uint64_t update(Node* node, uint64_t place) {
    node->body.position += ++place;
    node->forEachChild([&place](Node* child) { place = update(child, place); });
    return place;
}

double bushy() {
    uint64_t serial = 0;
    Random random{1};
    return timed(100, 10000, [&] {
        Node* root = new Node(serial++);
        for (uint64_t made = 1; made < 10000; ++made) {
            const uint64_t parent = random.below(made);
            add(parent ? static_cast<Node*>(pool[parent - 1]) : root, serial++);
        }
        drain();
        update(root, 0);
        root->release();
    });
}

double bullets(bool isSwarm) {
    uint64_t serial = 0;
    Random random{1};
    Node* root = new Node(serial++);
    std::vector<Node*> live;
    for (int i = 0; i < 5000; ++i) live.push_back(add(root, serial++));
    const double nanoseconds = timed(2000, 100, [&] {
        for (int i = 0; i < 100; ++i) live.push_back(add(root, serial++));
        for (int i = 0; i < 100; ++i) {
            Node*& victim = live[random.below(live.size())];
            root->removeChild(victim);
            victim = live.back();
            live.pop_back();
        }
        drain();
        if (isSwarm) update(root, 0);
    });
    root->release();
    return nanoseconds;
}

}  // namespace

int main(int argc, char** argv) {
    const std::string workload = argc > 1 ? argv[1] : "";
    const double nanoseconds = workload == "churn"     ? churn()
                               : workload == "bullets" ? bullets(false)
                               : workload == "swarm"   ? bullets(true)
                               : workload == "bushy"   ? bushy()
                               : workload == "game"    ? game()
                                                       : scene();
    std::printf("%f %" PRIu64 "\n", nanoseconds, checksum);
}
