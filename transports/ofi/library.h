#ifndef TRANSPORTS_OFI_LIBRARY_H
#define TRANSPORTS_OFI_LIBRARY_H

#include "transports/net/net.h"

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

enum { SOCKET_PAYLOAD_MAX = 512 << 10, DEVICE_PAYLOAD_MAX = 64 << 10 };

/* The functions that libfabric exports. The rest of its interface is inline. */
struct libfabric {
    __typeof__(fi_version) *version;
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
};

extern INTERNAL struct libfabric libfabric;

int library_load(struct net *net);

/* Turns the result of a call during open() into 0, or into an errno value that has been explained. */
int library_check(const struct net *net, long result, const char *call);

#endif
