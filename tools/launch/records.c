#include "tools/launch/records.h"

#include <unistd.h>

void records_take(int rank, int number, int descriptor)
{
    (void)rank, (void)number;
    close(descriptor);
}

void records_report(void)
{
}
