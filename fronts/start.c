/* Joins a front to the library. Programs call MPI from their own constructors, which run after this one. */
#include "fronts/adapters.h"

#include <dlfcn.h>
#include <string.h>

struct native_functions minimpi_native;

__attribute__((constructor)) static void start(void)
{
#define NAME_OF(name) #name "\0"
    static const char names[] = FOR_NATIVE_FUNCTIONS(NAME_OF);
    /* Given a library, dlsym() looks there first. The front is linked with it, so it is loaded. */
    void *library = dlopen("libmpi_abi.so.1", RTLD_LAZY | RTLD_NOLOAD);
    char *member = (char *)&minimpi_native;

    for (const char *name = names; *name; name += strlen(name) + 1, member += sizeof(void *))
        memcpy(member, &(void *){dlsym(library, name)}, sizeof(void *));
    minimpi_front = (struct front){.bsend_overhead = ABI_MPI_BSEND_OVERHEAD,
                                   .default_darg = ABI_MPI_DISTRIBUTE_DFLT_DARG,
                                   .max_port_name = ABI_MPI_MAX_PORT_NAME,
                                   .convert_error = error_out,
                                   .call_operation = call_operation,
                                   .call_errhandler = call_errhandler};
}
