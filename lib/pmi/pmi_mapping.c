#include "lib/pmi/pmi_mapping.h"

#include "lib/pmi/launcher_client.h"
#include "support/internet.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

struct expansion {
    const char *cursor;
    struct rank_table *nodes;
    uint32_t size;
};

static bool take_number(const char **cursor, long least, const char *follower, uint32_t *number)
{
    const char *start = *cursor;
    char *end;
    long value = strtol(start, &end, 10);

    *cursor = end;
    *number = (uint32_t)value;
    return end != start && value >= least && value <= INT32_MAX && take_word(cursor, follower);
}

static bool take_block(struct expansion *list)
{
    const char **cursor = &list->cursor;
    uint32_t first = 0, count = 1, each = 1;
    bool is_valid = take_word(cursor, "(")
                        ? take_number(cursor, 0, ",", &first) && take_number(cursor, 1, ",", &count) &&
                              take_number(cursor, 1, ")", &each)
                        : take_number(cursor, 0, "", &first);

    for (uint64_t i = 0; is_valid && i < (uint64_t)count * each && list->nodes->size < list->size; i++)
        rank_table_append(list->nodes, first + (uint32_t)(i / each));
    return is_valid;
}

/* Makes the ranks placed since `start` appear this many times in all. */
static void repeat(struct expansion *list, uint32_t start, uint32_t times)
{
    uint64_t end = MIN(start + (uint64_t)(list->nodes->size - start) * times, list->size);

    while (list->nodes->size < end)
        rank_table_append(list->nodes, rank_table_at(list->nodes, start++));
}

static bool take_item(struct expansion *list)
{
    uint32_t start = list->nodes->size, times;

    if (!take_word(&list->cursor, "["))
        return take_block(list);
    do {
        if (!take_block(list))
            return false;
    } while (take_word(&list->cursor, ","));
    if (!take_word(&list->cursor, "]x") || !take_number(&list->cursor, 1, "", &times))
        return false;
    repeat(list, start, times);
    return true;
}

bool pmi_mapping_parse(const char *text, uint32_t size, struct rank_table *nodes)
{
    struct expansion list = {.cursor = text, .nodes = nodes, .size = size};

    if (!take_word(&list.cursor, "(vector"))
        return false;
    while (take_word(&list.cursor, ","))
        if (!take_item(&list))
            return false;
    repeat(&list, 0, size);
    return nodes->size == size && strcmp(list.cursor, ")") == 0;
}

struct answer {
    char place[160];
    uint32_t rank;
};

/* Host names need not differ, and ranks in different network namespaces cannot reach each other's Unix sockets. */
static void describe_place(struct answer *answer)
{
    struct utsname system = {.nodename = ""};

    uname(&system);
    snprintf(answer->place, sizeof answer->place, "%s %" PRIx64, system.nodename, host_identity());
}

static int compare_places(const void *a, const void *b)
{
    return strcmp(((const struct answer *)a)->place, ((const struct answer *)b)->place);
}

static int number_nodes(struct answer answers[], uint32_t size, uint32_t nodes[])
{
    size_t length;

    for (uint32_t rank = 0; rank < size; rank++) {
        answers[rank].rank = rank;
        TRY(pmi_client.get(rank, "place", answers[rank].place, sizeof answers->place - 1, &length));
    }
    qsort(answers, size, sizeof *answers, compare_places);
    for (uint32_t i = 0, node = 0; i < size; i++) {
        node += i > 0 && compare_places(&answers[i - 1], &answers[i]) != 0;
        nodes[answers[i].rank] = node;
    }
    return MPI_SUCCESS;
}

static int publish_nodes(uint32_t size, uint32_t nodes[])
{
    struct answer *answers = calloc(size, sizeof *answers);
    int error = answers ? number_nodes(answers, size, nodes) : FAILURE_NO_MEMORY();

    free(answers);
    TRY(error);
    return pmi_client.put("nodes", nodes, size * sizeof *nodes);
}

/* Only rank 0 reads every answer. The others read its table, which has a hundred ranks in each piece. */
static int survey(uint32_t rank, uint32_t size, uint32_t nodes[])
{
    struct answer own;
    size_t length;

    describe_place(&own);
    TRY(pmi_client.put("place", own.place, strlen(own.place)));
    TRY(pmi_client.fence());
    if (rank == 0)
        TRY(publish_nodes(size, nodes));
    TRY(pmi_client.fence());
    return pmi_client.get(0, "nodes", nodes, size * sizeof *nodes, &length);
}

int pmi_mapping_survey(uint32_t rank, uint32_t size, struct rank_table *nodes)
{
    uint32_t *numbers = calloc(size, sizeof *numbers);
    int error = numbers ? survey(rank, size, numbers) : FAILURE_NO_MEMORY();

    for (uint32_t index = 0; numbers && index < size; index++)
        rank_table_append(nodes, numbers[index]);
    free(numbers);
    return error;
}
