// poolproof's recorder: writes every retain, release, autorelease and drain of a running game to
// the file that POOLPROOF_TRACE or POOLPROOF_START names.
// README.poolproof.md says how to build it in.
//
// The engine's calls arrive through the linker's --wrap or, with POOLPROOF_HOOKS, through hooks.
// Either way each becomes a `Call`, and its events go into a shared mapping of the trace, which
// outlives any crash. One lock guards all that threads share.
//
// No table here has a constructor or destructor, and all their memory comes straight from the system.
// So the recorder works before and after `main`, and when the game has ruined its heap.
//
// Each section uses only those above it.

#include "poolproof_hooks.h"

#include "parts/engine.h"

#include "parts/basics.h"

#include "parts/posix.h"

#include "parts/posix_file.h"

#include "parts/posix_stacks.h"

#include "parts/posix_crashes.h"

#include "parts/windows.h"

#include "parts/windows_file.h"

#include "parts/windows_stacks.h"

#include "parts/windows_crashes.h"

#include "parts/tables.h"

#include "parts/trace.h"

#include "parts/stacks.h"

#include "parts/classes.h"

#include "parts/objects.h"

#include "parts/blocks.h"

#include "parts/dead.h"

#include "parts/scan.h"

#include "parts/snapshots.h"

#include "parts/traps.h"

#include "parts/crashes.h"

#include "parts/glibc.h"

#include "parts/start.h"

#include "parts/calls.h"

#include "parts/ways_in.h"

#include "parts/allocators.h"
