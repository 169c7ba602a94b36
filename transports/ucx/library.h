/* UCP, loaded at run time: its constructors read the environment, which has to be prepared first. */
#ifndef TRANSPORTS_UCX_LIBRARY_H
#define TRANSPORTS_UCX_LIBRARY_H

#include "transports/net/net.h"

#include <ucp/api/ucp.h>

#define UCP_FUNCTIONS(each)                                                                                            \
    each(am_send_nbx) each(atomic_op_nbx) each(cleanup) each(config_read) each(config_release)                         \
        each(context_print_info) each(ep_close_nbx) each(ep_create) each(ep_flush_nbx) each(ep_rkey_unpack)            \
            each(get_nbx) each(get_version) each(init_version) each(mem_map) each(mem_unmap) each(put_nbx)             \
                each(request_free) each(rkey_buffer_release) each(rkey_destroy) each(rkey_pack) each(worker_arm)       \
                    each(worker_create) each(worker_destroy) each(worker_progress) each(worker_query)                  \
                        each(worker_release_address) each(worker_set_am_recv_handler) each(worker_signal)

#define UCP_MEMBER(name) __typeof__(ucp_##name) *(name);

/* ucp.put_nbx is ucp_put_nbx, and so on. */
struct ucp_functions {
    UCP_FUNCTIONS(UCP_MEMBER)
    __typeof__(ucs_status_string) *status_string;
};

extern INTERNAL struct ucp_functions ucp;

/* Fills in `ucp`. The library is never unloaded. */
int library_load(struct net *net);

/* ucp_init(). */
ucs_status_t library_init(const ucp_params_t *parameters, const ucp_config_t *configuration, ucp_context_h *context);

/* Call before a region is registered, and before it is deregistered. */
void library_forget(void *address, size_t size);

/* Whether it is older than 1.`version`. */
bool library_is_before(unsigned version);

#endif
