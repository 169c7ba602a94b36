/* With an auditing module, glibc sets the size of static thread-local storage before it has loaded the program's
 * libraries. One that needs much of it, such as jemalloc or ThreadSanitizer's, would then not load. So before anything
 * of the program has run, the process starts again with that much more. */
#ifndef FRONTS_LOADER_STATIC_TLS_H
#define FRONTS_LOADER_STATIC_TLS_H

#include <link.h>

/* For each library that is loaded at the start. It may not return. */
void static_tls_provide(const struct link_map *library);

#endif
