// The pools of the chosen flavour.
#pragma once

#ifdef STANDIN_2_2
#include "pools_v2.h"
#else
#include "pools_v3.h"
#endif
