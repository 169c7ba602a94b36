#include "support/local_socket.h"

#include "support/descriptor.h"
#include "support/internet.h"
#include "support/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

union descriptor_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

socklen_t local_socket_address(uint64_t token, const char *role, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length =
        snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "minimpi-%016" PRIx64 "-%s", token, role);

    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

int local_socket_open(uint64_t token, const char *role, int type)
{
    struct sockaddr_un address;
    socklen_t size = local_socket_address(token, role, &address);
    int made = NEW_DESCRIPTOR(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));

    if (made < 0 || bind(made, (struct sockaddr *)&address, size) != 0 ||
        ((type & ~SOCK_NONBLOCK) != SOCK_DGRAM && listen(made, SOMAXCONN) != 0))
        return socket_abandon(made);
    return made;
}

int local_socket_dial(uint64_t token, const char *role, int type)
{
    struct sockaddr_un address;
    socklen_t size = local_socket_address(token, role, &address);
    int made = NEW_DESCRIPTOR(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));

    return made < 0 || TEMP_FAILURE_RETRY(connect(made, (struct sockaddr *)&address, size)) != 0 ? socket_abandon(made)
                                                                                                 : made;
}

bool local_socket_is_of_same_user(int socket)
{
    struct ucred other;
    socklen_t size = sizeof other;

    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &other, &size) == 0 && other.uid == geteuid();
}

ssize_t local_socket_send(int socket, const void *data, size_t size, int descriptor, int flags)
{
    union descriptor_message control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)data, size}, .msg_iovlen = 1};

    if (descriptor >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof(int));
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags | MSG_NOSIGNAL));
}

ssize_t local_socket_receive(int socket, void *data, size_t size, int *descriptor, int flags)
{
    union descriptor_message control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){data, size},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t count =
        TEMP_FAILURE_RETRY(SPARING_STANDARD_DESCRIPTORS(recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC)));

    if (count <= 0)
        return count;
    if (message.msg_controllen >= CMSG_LEN(sizeof(int)) && control.header.cmsg_type == SCM_RIGHTS) {
        descriptor_close(descriptor);
        memcpy(descriptor, CMSG_DATA(&control.header), sizeof(int));
    }
    if (message.msg_flags & MSG_CTRUNC) {
        errno = EMFILE;
        return -1;
    }
    return count;
}
