#include "lib/diagnosis/check/check.h"

void check_start(void)
{
}

void check_stop(void)
{
}
