// A library that the game loads while it runs.
extern "C" void callFromPlugin(void (*function)()) { function(); }
