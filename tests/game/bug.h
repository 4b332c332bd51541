// The planted bug, if any, that the game's argument names. README.md says how they are marked.
#pragma once

#include <atomic>
#include <cstring>

static const char* plantedBug = "";
static std::atomic<bool> wasBugReached{false};

inline bool bug(const char* name) {
    if (std::strcmp(name, plantedBug) != 0) return false;
    wasBugReached = true;
    return true;
}
