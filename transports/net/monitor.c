/* Mappings are registered for write protection, which is never turned on, so they cause no faults and only events. A
 * thread that unmaps one waits until the event has been read, so a thread of ours reads them, and itself frees nothing.
 */
#include "transports/net/monitor.h"
#include "support/lines.h"
#include "support/system.h"

#include <linux/userfaultfd.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { KNOWN_MAX = 32 };

atomic_bool monitor_has_changes;

static struct {
    int events, stop, news;
    pthread_t thread;
    struct area known[KNOWN_MAX]; /* mappings that are watched whole */
    unsigned next_known;

    pthread_mutex_t mutex; /* over the rest, and over reading `events` */
    struct area changes[MONITOR_CHANGES_MAX];
    size_t change_count;
} monitor = {.events = -1, .stop = -1, .news = -1, .mutex = PTHREAD_MUTEX_INITIALIZER};

static atomic_bool is_taken;

static void note(struct area change)
{
    struct area *last = &monitor.changes[MONITOR_CHANGES_MAX - 1];

    if (monitor.change_count < MONITOR_CHANGES_MAX)
        monitor.changes[monitor.change_count++] = change;
    else
        *last = (struct area){MIN(last->start, change.start), MAX(last->end, change.end)};
    if (!atomic_exchange(&monitor_has_changes, true))
        eventfd_write(monitor.news, 1);
}

static void read_events(void)
{
    struct uffd_msg event;

    pthread_mutex_lock(&monitor.mutex);
    while (read(monitor.events, &event, sizeof event) == sizeof event) {
        if (event.event == UFFD_EVENT_REMAP)
            note((struct area){event.arg.remap.from, event.arg.remap.from + event.arg.remap.len});
        else
            note((struct area){event.arg.remove.start, event.arg.remove.end});
    }
    pthread_mutex_unlock(&monitor.mutex);
}

/* The end of a thread discards its stack, which may be watched. So it closes the descriptor itself, first. */
static void *run(void *unused)
{
    struct pollfd descriptors[] = {{monitor.events, POLLIN, 0}, {monitor.stop, POLLIN, 0}};

    while (poll(descriptors, COUNT_OF(descriptors), -1) < 0 || !descriptors[1].revents)
        read_events();
    descriptor_close(&monitor.events);
    return unused;
}

/* A child's copy of the descriptor would keep the parent's mappings watched after its monitor has gone. */
static void close_in_child(void)
{
    descriptor_close(&monitor.events);
}

static void handle_forks(void)
{
    pthread_atfork(NULL, NULL, close_in_child);
}

/* Ordinary users may have one only with UFFD_USER_MODE_ONLY, which came with Linux 5.11. */
static bool open_events(void)
{
    enum { USER_MODE_ONLY = 1 };
    struct uffdio_api api = {.api = UFFD_API,
                             .features = UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE |
                                         UFFD_FEATURE_EVENT_REMAP | UFFD_FEATURE_PAGEFAULT_FLAG_WP};

    monitor.events = NEW_DESCRIPTOR((int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | USER_MODE_ONLY));
    if (monitor.events < 0 && errno == EINVAL)
        monitor.events = NEW_DESCRIPTOR((int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK));
    return monitor.events >= 0 && ioctl(monitor.events, UFFDIO_API, &api) == 0;
}

static void close_descriptors(void)
{
    descriptor_close(&monitor.events);
    descriptor_close(&monitor.stop);
    descriptor_close(&monitor.news);
    atomic_store(&is_taken, false);
}

bool monitor_start(const struct net *net)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (atomic_exchange(&is_taken, true))
        return false;
    pthread_once(&once, handle_forks);
    memset(monitor.known, 0, sizeof monitor.known);
    monitor.stop = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC));
    monitor.news = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (monitor.stop >= 0 && monitor.news >= 0 && open_events() && net_watch(net, monitor.news) == 0 &&
        thread_start(&monitor.thread, run, NULL) == 0)
        return true;
    close_descriptors();
    return false;
}

void monitor_stop(void)
{
    eventfd_write(monitor.stop, 1);
    pthread_join(monitor.thread, NULL);
    monitor.change_count = 0;
    atomic_store(&monitor_has_changes, false);
    close_descriptors();
}

struct search {
    struct area wanted, found; /* the second grows by whole mappings */
};

/* A line reads "START-END rw-p OFFSET MAJOR:MINOR INODE NAME". Returns true when the search is over. */
static bool take_mapping(char *line, void *argument)
{
    struct search *search = argument;
    uintptr_t start = strtoull(line, &line, 16), end = *line == '-' ? strtoull(line + 1, &line, 16) : 0;

    if (end <= search->wanted.start)
        return false;
    if (!search->found.end)
        search->found = (struct area){start, start};
    if (start != search->found.end || strlen(line) < 4 || strncmp(line + 4, "p 00000000 00:00 0 ", 19) != 0)
        return true;
    search->found.end = end;
    return end >= search->wanted.end;
}

static bool contains(struct area outer, struct area inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

static bool register_area(struct area area)
{
    struct uffdio_register request = {.range = {area.start, area.end - area.start}, .mode = UFFDIO_REGISTER_MODE_WP};

    return ioctl(monitor.events, UFFDIO_REGISTER, &request) == 0;
}

/* Watching a part would split a mapping, which mremap() then refuses. */
static bool watch_whole_mappings(struct area area)
{
    struct search search = {.wanted = area};

    for (size_t i = 0; i < KNOWN_MAX; i++)
        if (contains(monitor.known[i], area))
            return true;
    find_line("/proc/self/maps", take_mapping, &search);
    if (!contains(search.found, area) || !register_area(search.found))
        return false;
    monitor.known[monitor.next_known++ % KNOWN_MAX] = search.found;
    return true;
}

static struct area pages_of(struct area area)
{
    uintptr_t page = (uintptr_t)getpagesize();

    return (struct area){area.start / page * page, round_up(area.end, page)};
}

/* The second step changes nothing, unless another thread replaced the mapping while we were looking at it. */
bool monitor_watch(struct area area)
{
    return watch_whole_mappings(area) && register_area(pages_of(area));
}

/* The kernel frees an address before it tells of that, and until then refuses this request, whatever its range. */
bool monitor_is_current(void)
{
    struct area page = pages_of((struct area){(uintptr_t)&is_taken, (uintptr_t)&is_taken + 1});
    struct uffdio_writeprotect request = {.range = {page.start, page.end - page.start}};

    return ioctl(monitor.events, UFFDIO_WRITEPROTECT, &request) == 0 || errno == ENOENT;
}

size_t monitor_take(struct area changes[MONITOR_CHANGES_MAX])
{
    eventfd_t ignored;

    pthread_mutex_lock(&monitor.mutex);

    size_t count = monitor.change_count;
    memcpy(changes, monitor.changes, count * sizeof *changes);
    monitor.change_count = 0;
    if (atomic_exchange(&monitor_has_changes, false))
        eventfd_read(monitor.news, &ignored);
    pthread_mutex_unlock(&monitor.mutex);
    for (const struct area *change = changes; change < changes + count; change++)
        for (struct area *known = monitor.known; known < monitor.known + KNOWN_MAX; known++)
            if (known->start < change->end && change->start < known->end)
                *known = (struct area){0};
    return count;
}
