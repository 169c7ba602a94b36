/* The table of other jobs: meeting their processes, watching for their end, and forgetting them. */
#include "progress/channel.h"
#include "progress/jobs/foreign.h"
#include "progress/jobs/link.h"
#include "progress/network.h"
#include "progress/settings.h"
#include "progress/start.h"
#include "progress/watch.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    JOB_SIZE_MAX = 1 << 26,
    PROBES_MAX = 64, /* processes that are dialled at once, when the one that was watched has gone */
};

static void settle(struct task *task);

struct contact_address own_contact;

static struct task settling = {.link = LIST_EMPTY(settling.link), .run = settle};
static struct list changed_links = LIST_EMPTY(changed_links), changed_jobs = LIST_EMPTY(changed_jobs);
static struct list watchers = LIST_EMPTY(watchers);
static bool is_leaving;

#define EACH_FOREIGN_JOB(name)                                                                                         \
    for (struct foreign_job * (name) = foreign(own_job->next); (name); (name) = foreign((name)->job.next))

static struct foreign_job *foreign(struct job *job)
{
    return job ? CONTAINER_OF(job, struct foreign_job, job) : NULL;
}

static struct foreign_job *job_find(uint64_t id)
{
    EACH_FOREIGN_JOB (job)
        if (job->job.id == id)
            return job;
    return NULL;
}

static void job_note_change(struct foreign_job *job)
{
    if (list_is_empty(&job->changed))
        list_append(&changed_jobs, &job->changed);
    progress_schedule(&settling);
}

void link_note_change(struct link *link)
{
    if (list_is_empty(&link->changed))
        list_append(&changed_links, &link->changed);
    job_note_change(link->job);
}

static struct foreign_job *job_new(uint64_t id, uint32_t size)
{
    struct foreign_job *job = malloc(sizeof *job);
    struct peer *peers = calloc(size, sizeof *peers);
    struct link **links = calloc(size, sizeof(struct link *));

    if (!job || !peers || !links) {
        free(job);
        free(peers);
        free(links);
        return NULL;
    }
    *job = (struct foreign_job){.job = {id, size, peers, own_job->next}, .links = links};
    own_job->next = &job->job;
    list_init(&job->changed);
    job_note_change(job); /* so that it is forgotten if nothing comes of it */
    return job;
}

static void job_free(struct foreign_job *job)
{
    struct job **place = &own_job->next;

    while (*place != &job->job)
        place = &(*place)->next;
    *place = job->job.next;
    for (uint32_t rank = 0; rank < job->job.size; rank++)
        if (job->links[rank])
            link_free(job->links[rank]);
    list_remove(&job->changed);
    free(job->links);
    free(job->job.peers);
    free(job);
}

static struct link *link_new(struct foreign_job *job, const struct contact_address *contact)
{
    struct link *link = malloc(sizeof *link);

    if (!link)
        return NULL;
    *link = (struct link){.job = job, .peer = &job->job.peers[contact->rank], .contact = *contact, .files = {-1, -1}};
    link->contact.network[CONTACT_NETWORK_MAX - 1] = '\0';
    /* Both sides come to the same answer. */
    link->is_local = listener_is_local(&contact->listener) && contact->user == own_contact.user && contact->uses_shm &&
                     own_contact.uses_shm;
    list_init(&link->lines);
    list_init(&link->changed);
    return job->links[contact->rank] = link;
}

struct link *link_for_contact(const struct contact_address *contact)
{
    struct foreign_job *job = job_find(contact->job);

    if (contact->job == own_job->id || contact->rank >= contact->job_size || contact->job_size > JOB_SIZE_MAX ||
        (job && job->job.size != contact->job_size)) {
        progress_explain("the other job describes a process that cannot exist: rank %u of %u", contact->rank,
                         contact->job_size);
        return NULL;
    }
    if (!job)
        job = job_new(contact->job, contact->job_size);

    struct link *link = !job ? NULL : job->links[contact->rank] ? job->links[contact->rank] : link_new(job, contact);
    if (!link)
        progress_explain("out of memory for the table of a job of %u ranks", contact->job_size);
    return link;
}

struct link *link_find(struct minimpi_name name)
{
    const struct foreign_job *job = job_find(name.job);

    return job && name.rank < job->job.size ? job->links[name.rank] : NULL;
}

struct link *link_of(const struct peer *peer)
{
    const struct foreign_job *job = foreign(peer_job(peer));

    return job->links[peer - job->job.peers];
}

void link_end(struct link *link, bool is_failure, const char *format, ...)
{
    struct foreign_job *job = link->job;
    va_list arguments;

    if (link->has_ended)
        return;
    link->has_ended = true;

    size_t used = (size_t)snprintf(link->cause, sizeof link->cause, "rank %u of a connected job ", link->contact.rank);
    va_start(arguments, format);
    vsnprintf(link->cause + used, sizeof link->cause - used, format, arguments);
    va_end(arguments);
    link_note_change(link);
    /* Those that we leave close their control connections without a goodbye. */
    if (!is_failure || is_leaving || job->has_failed)
        return;
    job->has_failed = true;
    memcpy(job->cause, link->cause, sizeof job->cause);
    for (uint32_t rank = 0; rank < job->job.size; rank++)
        if (job->links[rank])
            link_note_change(job->links[rank]);
}

/* ---- Settling what has happened ---- */

static void settle_link(struct link *link)
{
    if (link->peer->is_lost)
        return;
    if (*link->trouble) {
        /* A process that leaves says goodbye before it closes its network. */
        watches_poll();
        link_end(link, true, "cannot be reached over the network: %s", link->trouble);
    }
    if (link->has_ended || link->job->has_failed) {
        link_sever(link);
        link->job->has_losses = true;
        job_note_change(link->job);
    } else {
        link_advance(link);
    }
}

/* A job's launcher ends it when any of its processes dies, so a control connection to one of them watches all. */
static void watch(struct foreign_job *job, unsigned count)
{
    uint32_t first = own_contact.rank % job->job.size; /* so that a job's processes watch different ones */

    for (uint32_t i = 0; i < job->job.size && count > 0; i++) {
        struct link *link = job->links[(first + i) % job->job.size];

        if (link && link->is_met && !link->has_ended && !link->peer->is_lost) {
            link_dial(link);
            count--;
        }
    }
}

/* Dropping what was queued for a lost peer takes a few polls. */
static bool is_in_use(const struct foreign_job *job)
{
    for (uint32_t rank = 0; rank < job->job.size; rank++)
        if (job->job.peers[rank].transport && !list_is_empty(&job->job.peers[rank].blocked))
            return true;
    return false;
}

static void tell_watchers(struct foreign_job *job)
{
    job->has_losses = false;
    channels.is_dispatching = true;
    LIST_EACH (link, &watchers)
        CONTAINER_OF(link, struct loss_watcher, link)->notice(&job->job);
    channels.is_dispatching = false;
}

static void settle_job(struct foreign_job *job)
{
    if (job->has_losses)
        tell_watchers(job);
    if (job->connection_count > 0 || is_leaving)
        return;
    if (job->holds > 0)
        watch(job, PROBES_MAX);
    else if (is_in_use(job))
        job_note_change(job);
    else
        job_free(job);
}

static void settle(struct task *task)
{
    (void)task;
    while (!list_is_empty(&changed_links)) {
        struct link *link = CONTAINER_OF(changed_links.next, struct link, changed);

        list_detach(&link->changed);
        settle_link(link);
    }
    /* A job that changes again meanwhile goes to the end, and has scheduled this task anew. */
    for (struct list *last = changed_jobs.previous, *link = NULL; link != last && !list_is_empty(&changed_jobs);) {
        link = changed_jobs.next;
        list_detach(link);
        settle_job(CONTAINER_OF(link, struct foreign_job, changed));
    }
}

/* ---- Meeting ---- */

bool contact_make(struct contact_address *contact)
{
    struct minimpi_name self = peer_name(own_peer);

    own_contact.job = self.job;
    own_contact.rank = self.rank;
    own_contact.job_size = own_job->size;
    own_contact.uses_shm = settings.shm;
    own_contact.user = geteuid();
    if (!links_open())
        return false;
    *contact = own_contact;
    network_label(contact->network, sizeof contact->network);
    return true;
}

/* Returns NULL on failure. */
static struct peer *meet(const struct contact_address *contact)
{
    if (contact->job == own_job->id && contact->rank < own_job->size)
        return &own_job->peers[contact->rank];

    struct link *link = link_for_contact(contact);
    if (!link)
        return NULL;
    memcpy(link->contact.network, contact->network, CONTACT_NETWORK_MAX - 1);
    link->job->holds++;
    return link->peer;
}

/* Loads the network that the other hosts use, if any of the peers is on one. */
static bool load_network(struct peer *const *peers, size_t count)
{
    const char *name = NULL;

    for (size_t i = 0; i < count; i++)
        if (peer_is_foreign(peers[i]) && !link_is_local(peers[i]) && !(name && *name))
            name = link_of(peers[i])->contact.network;
    return !name || network_load(name);
}

bool contacts_meet(const struct contact_address *contacts, size_t count, struct peer **peers)
{
    struct contact_address own;
    size_t held = 0;

    if (!contact_make(&own))
        return false;
    while (held < count && (peers[held] = meet(&contacts[held])))
        held++;
    if (held < count || !load_network(peers, count)) {
        while (held > 0)
            peer_release(peers[--held]);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (peer_is_foreign(peers[i])) {
            struct link *link = link_of(peers[i]);

            link->is_met = true;
            link_note_change(link);
        }
    }
    EACH_FOREIGN_JOB (job)
        if (job->holds > 0 && job->connection_count == 0)
            watch(job, 1);
    return true;
}

void peer_hold_foreign(struct peer *peer)
{
    link_of(peer)->job->holds++;
}

void peer_release_foreign(struct peer *peer)
{
    struct foreign_job *job = link_of(peer)->job;

    if (--job->holds == 0 && job->connection_count == 0)
        job_note_change(job);
}

static bool is_decided(void *argument)
{
    const struct link *link = argument;

    return link->is_open || link->peer->is_lost;
}

void peer_await(struct peer *peer)
{
    peer_connect(peer);
    if (peer_is_foreign(peer))
        progress_wait(is_decided, link_of(peer));
}

/* ---- Ends ---- */

bool jobs_are_connected(void)
{
    EACH_FOREIGN_JOB (job)
        if ((job->holds > 0 || is_leaving) && (job->connection_count > 0 || !list_is_empty(&job->changed)))
            return true;
    return false;
}

void jobs_watch_losses(struct loss_watcher *watcher)
{
    LIST_EACH (link, &watchers)
        if (link == &watcher->link)
            return;
    list_append(&watchers, &watcher->link);
}

const char *peer_describe_loss(const struct peer *peer)
{
    const struct link *link = link_of(peer);

    return link->job->has_failed ? link->job->cause : link->cause;
}

bool peer_has_failed(const struct peer *peer)
{
    return link_of(peer)->job->has_failed;
}

static bool are_flushed(void *unused)
{
    (void)unused;
    EACH_FOREIGN_JOB (job)
        for (uint32_t rank = 0; rank < job->job.size; rank++)
            if (job->links[rank] && !link_is_flushed(job->links[rank]))
                return false;
    return true;
}

void jobs_leave(void)
{
    is_leaving = true;
    EACH_FOREIGN_JOB (job)
        for (uint32_t rank = 0; rank < job->job.size; rank++)
            if (job->links[rank])
                link_flush(job->links[rank]);
    progress_wait(are_flushed, NULL);
}

void jobs_close(void)
{
    while (own_job && own_job->next)
        job_free(foreign(own_job->next));
    links_close();
    list_detach(&settling.link);
    list_init(&watchers);
    is_leaving = false;
}
