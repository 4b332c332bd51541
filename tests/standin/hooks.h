// The recorder's hooks. Without POOLPROOF_HOOKS the stand-in needs none of the recorder's files.
#pragma once

#ifdef POOLPROOF_HOOKS
#include "poolproof_hooks.h"
#define HOOK(call) call
#else
#define HOOK(call)
#endif
