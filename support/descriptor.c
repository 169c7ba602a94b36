#include "support/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

unsigned standard_descriptors_hold(void)
{
    struct pollfd standard[FIRST_OWN_DESCRIPTOR] = {{.fd = STDIN_FILENO}, {.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}};
    unsigned held = 0;
    int placeholder;

    /* With no events asked for, only a descriptor that is closed or has hung up counts. */
    if (poll(standard, FIRST_OWN_DESCRIPTOR, 0) == 0)
        return 0;
    while ((placeholder = open("/", O_PATH | O_CLOEXEC)) >= 0 && placeholder < FIRST_OWN_DESCRIPTOR)
        held |= 1U << placeholder;
    if (placeholder >= 0)
        close(placeholder);
    return held;
}

void standard_descriptors_release(unsigned held)
{
    int error = errno;

    /* The program may have put a file of its own there meanwhile, with dup2(). */
    for (int descriptor = 0; descriptor < FIRST_OWN_DESCRIPTOR; descriptor++)
        if (held & 1U << descriptor && fcntl(descriptor, F_GETFL) == O_PATH)
            close(descriptor);
    errno = error;
}

int descriptor_raise(int descriptor)
{
    if (descriptor < 0 || descriptor >= FIRST_OWN_DESCRIPTOR)
        return descriptor;

    int raised = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_OWN_DESCRIPTOR);
    close(descriptor);
    return raised;
}
