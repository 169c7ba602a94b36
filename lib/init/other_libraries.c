#include "lib/init/other_libraries.h"

#include "lib/core/abis.h"
#include "lib/core/error.h"
#include "lib/core/front.h"
#include "progress/settings.h"

#include <link.h>

static int check_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    enum abi abi = abi_of_library(library->dlpi_name).abi;

    (void)size, (void)unused;
    if (!abi_is_foreign(abi))
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_OTHER,
                 "this process also has %.200s, whose users' calls could reach minimpi; build them all for one MPI "
                 "library (ldd names them), or set " ABI_VARIABLE "=off if they make none",
                 library->dlpi_name);
}

/* Under a front, the module that loaded it has checked. */
int other_libraries_check(void)
{
    return settings.abi == ABI_OFF || minimpi_front.convert_error ? MPI_SUCCESS : dl_iterate_phdr(check_library, NULL);
}
