/* Unix sockets with abstract names, which leave no file. */
#ifndef SUPPORT_LOCAL_SOCKET_H
#define SUPPORT_LOCAL_SOCKET_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Returns the size of the address. */
socklen_t local_socket_address(uint64_t token, const char *role, struct sockaddr_un *address);

/* These return a socket of this type, or -1 and errno. The first takes the name, and listens unless it is for
 * datagrams. */
int local_socket_open(uint64_t token, const char *role, int type);
int local_socket_dial(uint64_t token, const char *role, int type);

bool local_socket_is_of_same_user(int socket);

/* Like send() and recv(), but never interrupted, and with a descriptor unless that is -1. One that arrives replaces
 * `*descriptor`, which is then closed. If there is no room for it, the error is EMFILE. */
ssize_t local_socket_send(int socket, const void *data, size_t size, int descriptor, int flags);
ssize_t local_socket_receive(int socket, void *data, size_t size, int *descriptor, int flags);

#endif
