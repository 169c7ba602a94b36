/* PMI_process_mapping, which says where the ranks are: "(vector,(0,2,4),(2,1,1))" puts 4 ranks on each of the 2 nodes
 * from node 0, then 1 on node 2, and starts again if ranks are left. */
#ifndef LIB_RUNTIME_PMI_MAPPING_H
#define LIB_RUNTIME_PMI_MAPPING_H

#include <stdbool.h>
#include <stdint.h>

/* Gives each of `size` ranks its node's number. Returns false if the text is malformed. */
bool pmi_mapping_parse(const char *text, uint32_t size, uint32_t nodes[]);

#endif
