/* The variants of a test really differ as they claim to. */
#include "tests/harness/check.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    const char *variant = getenv("TEST_VARIANT");
    char from = 0, to;
    struct iovec source = {&from, 1}, target = {&to, 1};
    Dl_info library;

    MPI_Init(&count, &arguments);
    CHECK(variant);
    CHECK(dladdr(dlsym(RTLD_NEXT, "PMPI_Init"), &library));
    CHECK_EQUAL(strstr(library.dli_fname, "tests/harness/") != NULL, strcmp(variant, "tiny") == 0);
    if (strcmp(variant, "denied") == 0) {
        CHECK(process_vm_readv(getpid(), &target, 1, &source, 1, 0) < 0 && errno == EPERM);
        CHECK(process_vm_writev(getpid(), &source, 1, &target, 1, 0) < 0 && errno == EPERM);
    }
    CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0) < 0 && errno == EPERM);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
