/* Which ranks of a PMI-1 job share a node. The launcher says so in PMI_process_mapping, a list of these items:
 *
 *     (FIRST,COUNT,EACH)   EACH ranks on each of COUNT nodes from node FIRST
 *     NODE                 one rank on that node (Hydra 5)
 *     [ITEM,...]xTIMES     items of the first two kinds, repeated (Hydra 5)
 *
 * So "(vector,[(0,2,1)]x2,0)" is 0, 1, 0, 1, 0. The list starts again if ranks are left, and may name too many. */
#ifndef LIB_PMI_PMI_MAPPING_H
#define LIB_PMI_PMI_MAPPING_H

#include "lib/pmi/rank_table.h"

/* Puts the node of each of `size` ranks into an empty table. Returns false if the text is malformed. */
bool pmi_mapping_parse(const char *text, uint32_t size, struct rank_table *nodes);

/* The same without a mapping, by asking the ranks, which must all call it. Returns an error code. */
int pmi_mapping_survey(uint32_t rank, uint32_t size, struct rank_table *nodes);

#endif
