// The `cpp` peer: the engine's design, with no checks. It mirrors workloads.rs.
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace {

uint64_t checksum = 0;

class Counted {
public:
    virtual ~Counted() = default;
    void retain() { ++count; }
    void release() {
        if (--count == 0) delete this;
    }

private:
    unsigned count = 1;
};

class Node : public Counted {
public:
    explicit Node(uint64_t serial) : payload{serial, 1, 2, serial >> 1} {}

    ~Node() override {
        checksum = (checksum << 7 | checksum >> 57) + (payload[0] ^ payload[3]);
        for (Node* child : children) {
            child->parent = nullptr;
            child->release();
        }
    }

    void addChild(Node* child) {
        child->retain();
        child->parent = this;
        children.push_back(child);
    }

    void removeChild(Node* child) {
        children.erase(std::find(children.begin(), children.end(), child));
        child->parent = nullptr;
        child->release();
    }

private:
    uint64_t payload[4];
    Node* parent = nullptr;
    std::vector<Node*> children;
};

std::vector<Counted*> pool;

Node* create(uint64_t serial) {
    Node* node = new Node(serial);
    pool.push_back(node);
    return node;
}

Node* add(Node* parent, uint64_t serial) {
    Node* child = create(serial);
    parent->addChild(child);
    return child;
}

void drain() {
    for (Counted* entry : pool) entry->release();
    pool.clear();
}

template <class Frame>
double timed(int frames, int objects, Frame frame) {
    for (int i = 0; i < frames / 10; ++i) frame();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < frames; ++i) frame();
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    return elapsed.count() / frames / objects;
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

double bullets() {
    uint64_t serial = 0, random = 1;
    Node* root = new Node(serial++);
    std::vector<Node*> live;
    for (int i = 0; i < 5000; ++i) live.push_back(add(root, serial++));
    const double nanoseconds = timed(2000, 100, [&] {
        for (int i = 0; i < 100; ++i) live.push_back(add(root, serial++));
        for (int i = 0; i < 100; ++i) {
            random = random * 6364136223846793005u + 1;
            Node*& victim = live[((random >> 32) * live.size()) >> 32];
            root->removeChild(victim);
            victim = live.back();
            live.pop_back();
        }
        drain();
    });
    root->release();
    return nanoseconds;
}

}  // namespace

int main(int argc, char** argv) {
    const std::string workload = argc > 1 ? argv[1] : "";
    const double nanoseconds = workload == "churn" ? churn() : workload == "scene" ? scene() : bullets();
    std::printf("%f %" PRIu64 "\n", nanoseconds, checksum);
}
