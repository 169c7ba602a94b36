#include "tools/launch/hosts.h"

#include "lib/pmi/pmi_wire.h"
#include "support/text.h"
#include "tools/launch/numbers.h"
#include "tools/launch/text_file.h"
#include "tools/tool.h"

#include <ctype.h>
#include <pwd.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_LENGTH_MAX = 253 };

/* Spreadsheets add the semicolons and quotes. */
static const char separators[] = " \t,;:=\"";

struct line {
    const char *next;  /* what is left of it */
    const char *place; /* for messages */
    bool is_open_mpis; /* it has slots= or the like */
};

static bool is_number(const char *word)
{
    return !word[strspn(word, "0123456789")];
}

static bool is_one_of(const char *word, const char *first, const char *second)
{
    return strcasecmp(word, first) == 0 || strcasecmp(word, second) == 0;
}

/* Launchers put names into a command for ssh and a remote shell. */
static bool is_plain(const char *name)
{
    bool is_valid = (isalnum((unsigned char)*name) || *name == '_') && strlen(name) <= NAME_LENGTH_MAX;

    for (const char *letter = name; *letter; letter++)
        is_valid = is_valid && (isalnum((unsigned char)*letter) || strchr("-_.", *letter));
    return is_valid;
}

static void set_user(struct host *host, const char *user, const char *place)
{
    const struct passwd *own = getpwuid(getuid());

    if (!is_plain(user))
        tool_fail(STATUS_USAGE, "%s: \"%s\" is not the name of a user", place, user);
    if (host->user && strcmp(host->user, user) != 0)
        tool_fail(STATUS_USAGE, "%s: the host %s has two users, %s and %s", place, host->name, host->user, user);
    if (!host->user && (!own || strcmp(own->pw_name, user) != 0))
        host->user = tool_format("%s", user);
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(((const struct host *)a)->name, ((const struct host *)b)->name);
}

static int position_in(const char *name)
{
    int position = take_word(&name, "+n") ? number_take(&name) : -1;

    return *name ? -1 : position;
}

struct host *host_find(const char *name, const char *place)
{
    static void *known;
    const char *at = strchr(name, '@');
    struct host wanted = {.name = (char *)(at ? at + 1 : name), .position = position_in(name), .index = -1};

    if (wanted.position < 0 && (!is_plain(wanted.name) || is_number(wanted.name)))
        tool_fail(STATUS_USAGE, "%s: \"%s\" is not a host name or an IPv4 address", place, name);

    struct host **found = tool_require(tsearch(&wanted, &known, compare_names));
    if (*found == &wanted) {
        wanted.name = tool_format("%s", wanted.name);
        *found = memcpy(tool_allocate(1, sizeof wanted), &wanted, sizeof wanted);
    }
    if (at)
        set_user(*found, tool_format("%.*s", (int)(at - name), name), place);
    return *found;
}

const char *this_machine(void)
{
    static char name[NAME_LENGTH_MAX + 1];

    if (!*name)
        gethostname(name, sizeof name - 1);
    return name;
}

static bool is_short_for(const char *name, const char *full)
{
    return strlen(name) == strcspn(full, ".") && strncasecmp(name, full, strlen(name)) == 0;
}

bool host_is_this_machine(const struct host *host)
{
    const char *name = host->name, *own = this_machine(), *in_slurm = getenv("SLURMD_NODENAME");

    return !host->user &&
           (is_one_of(name, "localhost", "127.0.0.1") || is_one_of(name, own, in_slurm ? in_slurm : "") ||
            is_short_for(name, own) || is_short_for(own, name));
}

void hosts_append(struct hosts *hosts, struct host_entry entry)
{
    hosts->entries = tool_extend(hosts->entries, hosts->count, sizeof *hosts->entries);
    hosts->entries[hosts->count++] = entry;
}

void hosts_extend(struct hosts *hosts, const struct hosts *more)
{
    for (size_t i = 0; i < more->count; i++)
        hosts_append(hosts, more->entries[i]);
}

struct hosts hosts_merged(const struct hosts *hosts)
{
    struct hosts merged = {0};

    for (size_t i = 0; i < hosts->count; i++) {
        const struct host_entry *entry = &hosts->entries[i];

        if (entry->host->index < 0 || !merged.entries) {
            entry->host->index = (int)merged.count;
            hosts_append(&merged, *entry);
            continue;
        }
        struct host_entry *first = &merged.entries[entry->host->index];
        first->slots = MIN(first->slots + entry->slots, RANKS_MAX + 1);
        first->most = first->most && entry->most ? MIN(first->most + entry->most, RANKS_MAX + 1) : 0;
        first->has_count = true;
    }
    for (size_t i = 0; i < merged.count; i++)
        merged.entries[i].host->index = -1;
    return merged;
}

/* Returns NULL at the end of the line. Nothing divides a range in brackets. */
static char *next_word(struct line *line)
{
    const char *start = line->next + strspn(line->next, separators), *end = start;

    for (; *end && !strchr(separators, *end); end++)
        if (*end == '[' && strchr(end, ']'))
            end = strchr(end, ']');
    line->next = end;
    return end > start ? tool_format("%.*s", (int)(end - start), start) : NULL;
}

static int to_slots(const struct line *line, const char *word, int least)
{
    int slots;

    if (!pmi_parse_number(word, &slots) || slots < least || slots > RANKS_MAX)
        tool_fail(STATUS_USAGE, "%s: the count of slots is \"%s\", not a number from %d to %d", line->place,
                  word ? word : "", least, RANKS_MAX);
    return slots;
}

static int take_slots(struct line *line, int least)
{
    char *word = next_word(line);
    int slots = to_slots(line, word, least);

    line->is_open_mpis = true;
    free(word);
    return slots;
}

/* Grid Engine's lines go on with QUEUE@HOST and the processors. */
static bool is_queue(const struct line *before, const char *word, const struct line *after)
{
    return isblank((unsigned char)*before->next) && strchr(word, '@') && isblank((unsigned char)*after->next) &&
           after->next[strspn(after->next, " \t")];
}

/* Reads one thing that is said of a host. Returns false, and takes nothing, at the next host or the end. */
static bool take_attribute(struct line *line, struct host_entry *entry, char **user)
{
    struct line before = *line;
    char *word = next_word(line);
    bool is_taken = true, is_key = word && *line->next == '=';

    if (word && is_one_of(word, "max_slots", "max-slots")) {
        entry->most = take_slots(line, 1);
    } else if (word && !entry->has_count && (is_one_of(word, "slots", "cpu") || is_one_of(word, "count", "np"))) {
        entry->slots = take_slots(line, 0);
        entry->has_count = true;
    } else if (is_key && is_one_of(word, "user", "username")) {
        *user = next_word(line);
    } else if (*before.next == ':' || (word && !entry->has_count && is_number(word))) {
        entry->slots = to_slots(line, entry->has_count ? NULL : word, 1);
        entry->has_count = true;
    } else if (is_key) {
        tool_fail(STATUS_USAGE, "%s: %s= is not supported here; a host takes slots=, max_slots= and user=, once each",
                  line->place, word);
    } else if (word && entry->has_count && is_queue(&before, word, line)) {
        line->next += strlen(line->next);
    } else {
        *line = before;
        is_taken = false;
    }
    free(word);
    return is_taken;
}

/* Adds each host of a name such as node[01-04,7], whose numbers are as wide as the first of their range. */
static void add_range(struct hosts *hosts, const char *name, const char *user, struct host_entry entry,
                      const char *place)
{
    const char *open = strchr(name, '['), *close = open ? strchr(open, ']') : NULL;

    if (hosts->count >= RANKS_MAX)
        tool_fail(STATUS_USAGE, "%s: there are more than %d hosts", place, RANKS_MAX);
    if (!close) {
        entry.host = host_find(name, place);
        if (user)
            set_user(entry.host, user, place);
        hosts_append(hosts, entry);
        return;
    }
    for (const char *next = open + 1; next <= close; next++) {
        int width = (int)strspn(next, "0123456789"), first = number_take(&next);
        int last = take_word(&next, "-") ? number_take(&next) : first;

        if (first < 0 || last < first || (*next != ',' && *next != ']') || open - name > NAME_LENGTH_MAX)
            tool_fail(STATUS_USAGE, "%s: \"%s\" is not a range of hosts such as node[1-4,7]", place, name);
        for (int number = first; number <= last; number++) {
            char *each = tool_format("%.*s%0*d%s", (int)(open - name), name, width, number, close + 1);

            add_range(hosts, each, user, entry, place);
            free(each);
        }
    }
}

static void add_host(struct hosts *hosts, struct line *line, const char *name)
{
    struct host_entry entry = {0};
    char *user = NULL;

    if (*line->next == '=')
        tool_fail(STATUS_USAGE, "%s: %s= comes before any host", line->place, name);
    while (take_attribute(line, &entry, &user))
        continue;
    if (!entry.has_count)
        entry.slots = MAX(entry.most, 1);
    if (entry.most && entry.most < entry.slots)
        tool_fail(STATUS_USAGE, "%s: max_slots is %d, fewer than the %d slots", line->place, entry.most, entry.slots);
    add_range(hosts, name, user, entry, line->place);
    free(user);
}

/* A blank does not divide hosts, or a title would be read as some. */
static void add_line(struct hosts *hosts, struct line *line)
{
    for (bool is_first = true;; is_first = false) {
        bool is_divided = strcspn(line->next, ",;") < strspn(line->next, separators);
        char *name = next_word(line);

        if (!name)
            return;
        add_host(hosts, line, name);
        if (!is_first && !is_divided)
            tool_fail(STATUS_USAGE, "%s: \"%s\" follows a host; put a comma between hosts, and # before a comment",
                      line->place, name);
        free(name);
    }
}

void hosts_add_list(struct hosts *hosts, const char *list, const char *place)
{
    size_t before = hosts->count;

    add_line(hosts, &(struct line){.next = list, .place = place});
    if (hosts->count == before)
        tool_fail(STATUS_USAGE, "%s names no host", place);
}

void hosts_add_file(struct hosts *hosts, const char *path)
{
    struct line line = {0};
    size_t before = hosts->count;

    for (struct text_file file = text_file_open(path, "hostfile"); text_file_next(&file);) {
        file.line[strcspn(file.line, "#")] = '\0';
        line.next = file.line;
        line.place = file.place;
        add_line(hosts, &line);
    }
    if (hosts->count == before)
        tool_fail(STATUS_USAGE, "the hostfile %s names no host", path);
    hosts->takes_turns = !line.is_open_mpis;
}
