/* Usage: deny CALL[,CALL...] PROGRAM [ARGUMENT...]
 * Runs a program under a seccomp filter that fails the calls with EPERM, as container runtimes do. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *name;
    unsigned number;
} calls[] = {
    {"process_vm_readv", SYS_process_vm_readv},
    {"process_vm_writev", SYS_process_vm_writev},
    {"membarrier", SYS_membarrier},
    {"memfd_create", SYS_memfd_create},
    {"getrandom", SYS_getrandom},
};

static int deny(const char *name)
{
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        struct sock_filter filter[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };

        if (strcmp(name, calls[i].name) == 0)
            return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                         &(struct sock_fprog){sizeof filter / sizeof *filter, filter});
    }
    errno = EINVAL;
    return -1;
}

int main(int count, char **arguments)
{
    if (count < 3) {
        fprintf(stderr, "Usage: deny CALL[,CALL...] PROGRAM [ARGUMENT...]\n");
        return 2;
    }
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    for (char *rest = arguments[1]; rest;) {
        const char *name = strsep(&rest, ",");

        if (deny(name) != 0) {
            fprintf(stderr, "deny: cannot deny %s: %s\n", name, strerror(errno));
            return 2;
        }
    }
    execvp(arguments[2], arguments + 2);
    perror(arguments[2]);
    return 2;
}
