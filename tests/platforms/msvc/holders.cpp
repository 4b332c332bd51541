// The game of tests/holders, killed in the way that Windows has.
#include <windows.h>

#include <csignal>

namespace std {
void kill() { TerminateProcess(GetCurrentProcess(), 0); }
}
#define raise(signal) kill()

#include "holders/main.cpp"

// The game's own files can hook `malloc` too.
#define POOLPROOF_HOOK_MALLOC
#include "poolproof_hooks.h"
void* hookedBlock = malloc(8);
