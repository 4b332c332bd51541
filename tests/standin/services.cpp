// Everything but ref.cpp and pools.cpp, in one compile. Those two stay apart, as in a real engine,
// because the linker's `--wrap` sees only calls between files.
#include "action.cpp"
#include "director.cpp"
#include "events.cpp"
#include "node.cpp"
#include "scheduler.cpp"
#include "sprite.cpp"
