// The path by which the adapter tells that an engine has `RefPtr`.
#pragma once

#include "../../../ref_ptr.h"
