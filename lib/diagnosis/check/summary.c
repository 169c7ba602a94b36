#include "lib/diagnosis/check/summary.h"

#include "lib/datatype/signature.h"

#include <stdio.h>

static struct datatype *element_at(const struct summary *summary, int run)
{
    struct datatype *type = datatype_lookup((MPI_Datatype)(uintptr_t)summary->elements[run]);

    return type ? type : datatype_lookup(MPI_BYTE);
}

/* Fortran's parameterised kinds have no handle that another process knows, so a named type stands in. */
static uint16_t name_of(const struct datatype *element)
{
    if ((uintptr_t)element->object.handle < PREDEFINED_HANDLES)
        return (uint16_t)(uintptr_t)element->object.handle;
    for (int i = 0; i < PREDEFINED_DATATYPES; i++)
        if (predefined_datatypes[i] && element_code(predefined_datatypes[i]) == element_code(element))
            return (uint16_t)(FIRST_PREDEFINED_DATATYPE + i);
    return (uint16_t)(uintptr_t)MPI_BYTE;
}

static void list_runs(struct summary *summary, const struct datatype *type)
{
    struct signature walk;
    uint64_t left = summary->size;

    if (signature_open(&walk, type, (int64_t)((left - 1) / (uint64_t)type->size + 1)) == MPI_SUCCESS) {
        for (int run = 0; run < SUMMARY_RUNS && left && signature_advance(&walk); run++, walk.count = 0) {
            uint64_t each = (uint64_t)walk.element->size, count = MIN(walk.count, (left - 1) / each + 1);

            summary->elements[run] = name_of(walk.element);
            summary->counts[run] = (uint32_t)MIN(count, UINT32_MAX);
            left -= MIN(left, count * each);
        }
    }
    summary->goes_on = left > 0;
    signature_close(&walk);
}

struct summary summary_of(struct datatype *type, uint64_t size)
{
    struct summary summary = {.size = type->size ? size : 0};

    if (summary.size == 0)
        return summary;
    if (type->element && type->element->format.kind != ELEMENT_PAIR) {
        summary.elements[0] = name_of(type->element);
        summary.is_uniform = true;
        summary.is_untyped = element_is_untyped(type->element);
        return summary;
    }
    struct fingerprint fingerprint = signature_fingerprint(type, size);

    summary.hash = fingerprint.hash;
    summary.is_untyped = fingerprint.is_untyped;
    list_runs(&summary, type);
    return summary;
}

static uint64_t hash_of(const struct summary *summary)
{
    return summary->is_uniform ? signature_fingerprint(element_at(summary, 0), summary->size).hash : summary->hash;
}

enum likeness summaries_compare(const struct summary *a, const struct summary *b)
{
    if (a->size != b->size)
        return SIGNATURES_DIFFER;
    if (a->size == 0 || a->is_untyped || b->is_untyped)
        return SIGNATURES_MATCH;
    if (!a->is_uniform || !b->is_uniform)
        return hash_of(a) == hash_of(b) ? SIGNATURES_MATCH : SIGNATURES_DIFFER;
    if (a->elements[0] == b->elements[0])
        return SIGNATURES_MATCH;
    return element_code(element_at(a, 0)) == element_code(element_at(b, 0)) ? SIGNATURES_ARE_ALIKE : SIGNATURES_DIFFER;
}

static void describe_runs(const struct summary *summary, char text[SUMMARY_TEXT])
{
    size_t length = 0;

    for (int run = 0; run < SUMMARY_RUNS && summary->elements[run] && length < SUMMARY_TEXT; run++)
        length += (size_t)snprintf(text + length, SUMMARY_TEXT - length, "%s%u %s", run ? ", " : "{",
                                   summary->counts[run], element_at(summary, run)->standard_name);
    if (length < SUMMARY_TEXT && summary->goes_on)
        snprintf(text + length, SUMMARY_TEXT - length, ", ...} of %llu bytes", (unsigned long long)summary->size);
    else if (length < SUMMARY_TEXT)
        snprintf(text + length, SUMMARY_TEXT - length, "}");
}

const char *summary_describe(const struct summary *summary, char text[SUMMARY_TEXT])
{
    const struct datatype *element = element_at(summary, 0);

    if (summary->size == 0)
        snprintf(text, SUMMARY_TEXT, "nothing");
    else if (summary->is_uniform)
        snprintf(text, SUMMARY_TEXT, "%llu %s", (unsigned long long)(summary->size / (uint64_t)element->size),
                 element->standard_name);
    else
        describe_runs(summary, text);
    return text;
}
