// What every workload needs: the checksum, random numbers and the clock.
#pragma once
#include <chrono>
#include <cstdint>

namespace {

uint64_t checksum = 0;

void enterInChecksum(uint64_t term) { checksum = (checksum << 7 | checksum >> 57) + term; }

struct Random {
    uint64_t state;

    uint64_t below(uint64_t bound) {
        state = state * 6364136223846793005u + 1;
        return ((state >> 32) * bound) >> 32;
    }
};

template <class Frame>
double timed(int frames, int objects, Frame frame) {
    for (int i = 0; i < frames / 10; ++i) frame();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < frames; ++i) frame();
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    return elapsed.count() / frames / objects;
}

}  // namespace
