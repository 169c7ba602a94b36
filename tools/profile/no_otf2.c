#include "tools/profile/timeline.h"

const struct trace_writer *const otf2_writer = NULL;
