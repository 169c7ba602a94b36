#include "tools/launch/waits.h"

#include "lib/diagnosis/wait_report.h"
#include "support/clock.h"
#include "tools/tool.h"

#include <stdlib.h>

static struct wait_report_entry *entries; /* by rank; the text is empty while it is not waiting */
static bool is_frozen, was_any_waiting;

static struct wait_report_entry *entry_of(const struct rank *rank)
{
    if (!entries)
        entries = tool_allocate((size_t)job.size, sizeof *entries);
    return &entries[rank->number];
}

void waits_note(struct rank *rank, const struct pmi_line *line)
{
    rank->waits_since = *pmi_text(line, "text") ? clock_now() : 0;
    if (!is_frozen && !wait_report_decode(line, entry_of(rank)))
        *entry_of(rank)->text = '\0';
}

static const char *whereabouts(const struct rank *rank)
{
    if (rank->is_in_barrier)
        return "waiting for the others to start or end MPI";
    if (rank->membership == LEFT)
        return "finalized";
    if (rank->membership == JOINED)
        return WAIT_REPORT_NOT_WAITING;
    return rank->process ? "MPI not started" : "exited before MPI_Init";
}

static struct wait_report_entry describe(const struct rank *rank)
{
    struct wait_report_entry entry = *entry_of(rank);

    if (!*entry.text) {
        entry = (struct wait_report_entry){.peer = NO_PEER};
        wait_report_append(&entry, "%s", whereabouts(rank));
    }
    entry.rank = rank->number;
    return entry;
}

void waits_report_stall(double seconds)
{
    struct wait_report_entry *now = tool_allocate((size_t)job.size, sizeof *now);
    char headline[80];

    for (int number = 0; number < job.size; number++)
        now[number] = describe(&job.ranks[number]);
    snprintf(headline, sizeof headline, "mpiexec: ranks have waited %g s for the others; the job goes on:", seconds);
    wait_report_print(headline, now, (size_t)job.size);
    free(now);
}

void waits_freeze(void)
{
    for (const struct rank *rank = job.ranks; !is_frozen && rank < job.ranks + job.size; rank++) {
        was_any_waiting |= *entry_of(rank)->text || rank->is_in_barrier;
        *entry_of(rank) = describe(rank);
    }
    is_frozen = true;
}

void waits_print(void)
{
    if (was_any_waiting)
        wait_report_print("mpiexec: where the ranks were:", entries, (size_t)job.size);
}
