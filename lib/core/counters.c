#include "lib/core/counters.h"

struct counters counters;
