#include "tools/launch/waits.h"

#include "lib/diagnosis/mailbox.h"
#include "support/clock.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct wait_report_entry *entries; /* by rank; the text is empty while it is not waiting */
static struct wait_report_entry *crashes; /* likewise, while it has not crashed */
static bool is_frozen, has_news;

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

static void set_place(struct wait_report_entry *entry, const struct place *place)
{
    *entry = (struct wait_report_entry){entry->rank, NO_PEER, .text = WAIT_REPORT_RUNNING, .place = *place};
}

/* The caller frees it. With `samples`, those that do not wait are stopped for a moment to see where they are. */
static struct wait_report_entry *describe_all(bool samples)
{
    struct wait_report_entry *now = tool_allocate((size_t)job.size, sizeof *now);
    struct place *places = tool_allocate((size_t)job.size, sizeof *places);
    pid_t *runners = tool_allocate((size_t)job.size, sizeof *runners);
    bool has_runner = false;

    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++) {
        now[rank->number] = describe(rank);
        if (samples && strcmp(now[rank->number].text, WAIT_REPORT_NOT_WAITING) == 0)
            has_runner |= (runners[rank->number] = rank->member) > 0;
    }
    if (has_runner)
        places_sample(runners, places, (size_t)job.size);
    for (int number = 0; number < job.size; number++)
        if (*places[number].text)
            set_place(&now[number], &places[number]);
    free(places);
    free(runners);
    return now;
}

void waits_report_stall(double seconds)
{
    struct wait_report_entry *now = describe_all(false);
    char headline[80];

    snprintf(headline, sizeof headline, "mpiexec: ranks have waited %g s for the others; the job goes on:", seconds);
    wait_report_print(headline, now, (size_t)job.size);
    free(now);
}

void waits_answer(int socket)
{
    struct wait_report_entry *now = describe_all(true);
    char headline[WHERE_HEADLINE_MAX];

    where_headline(headline, getppid(), job.ranks->name, job.size);
    wait_report_write(socket, headline, now, (size_t)job.size);
    free(now);
}

void waits_freeze(void)
{
    if (is_frozen)
        return;
    struct wait_report_entry *now = describe_all(true);

    for (const struct rank *rank = job.ranks; rank < job.ranks + job.size; rank++)
        has_news |= *now[rank->number].place.text || *entry_of(rank)->text || rank->is_in_barrier;
    free(entries);
    entries = now;
    is_frozen = true;
}

/* A sample may have found it in its handler already. */
void waits_note_interruption(const struct rank *rank, const struct place *place)
{
    if (rank->membership == JOINED && !rank->waits_since && *place->text) {
        entry_of(rank)->rank = rank->number;
        set_place(entry_of(rank), place);
        has_news |= is_frozen;
    }
}

void waits_note_crash(const struct rank *rank, int signal, const struct wait_report_entry *entry)
{
    if (!crashes)
        crashes = tool_allocate((size_t)job.size, sizeof *crashes);
    crashes[rank->number] = *entry;
    crashes[rank->number].peer = NO_PEER;
    crashes[rank->number].peer_at = 0;
    snprintf(crashes[rank->number].text, sizeof entry->text, "%s", strsignal(signal));
}

void waits_print(void)
{
    size_t count = 0;

    if (has_news)
        wait_report_print("mpiexec: where the ranks were:", entries, (size_t)job.size);
    for (int number = 0; crashes && job.status != 0 && number < job.size; number++)
        if (*crashes[number].text)
            crashes[count++] = crashes[number];
    if (count > 0)
        wait_report_print(count > 1 ? "mpiexec: ranks have crashed:" : "mpiexec: a rank has crashed:", crashes, count);
}
