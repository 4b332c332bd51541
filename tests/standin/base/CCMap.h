// The path by which the adapter tells that an engine has `Map`.
#pragma once

#include "../map.h"
