// The pools of the chosen flavour.
#ifdef STANDIN_2_2
#include "pools_v2.cpp"
#else
#include "pools_v3.cpp"
#endif
