#include "tools/launch/hosts.h"

#include "lib/pmi/pmi_wire.h"
#include "tools/tool.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_MAX = 16 << 20, NAME_LENGTH_MAX = 253 };

/* Spreadsheets add the semicolons and quotes. */
static const char separators[] = " \t,;:=\"";

struct line {
    const char *next;  /* what is left of it */
    const char *place; /* for messages */
};

/* Returns NULL at the end of the line. */
static char *next_word(struct line *line)
{
    const char *start = line->next + strspn(line->next, separators);
    size_t length = strcspn(start, separators);

    line->next = start + length;
    return length > 0 ? tool_format("%.*s", (int)length, start) : NULL;
}

static bool is_number(const char *word)
{
    return !word[strspn(word, "0123456789")];
}

static bool is_one_of(const char *word, const char *first, const char *second)
{
    return strcasecmp(word, first) == 0 || strcasecmp(word, second) == 0;
}

static int to_slots(const struct line *line, const char *word)
{
    int slots;

    if (!pmi_parse_number(word, &slots) || slots < 1 || slots > RANKS_MAX)
        tool_fail(STATUS_USAGE, "%s: the count of slots is \"%s\", not a number from 1 to %d", line->place,
                  word ? word : "", RANKS_MAX);
    return slots;
}

static int take_slots(struct line *line)
{
    char *word = next_word(line);
    int slots = to_slots(line, word);

    free(word);
    return slots;
}

/* Launchers put the name into a command for ssh and a remote shell. */
static void check_name(const struct line *line, const char *name)
{
    bool is_valid = isalnum((unsigned char)*name) && strlen(name) <= NAME_LENGTH_MAX;

    for (const char *letter = name; *letter; letter++)
        is_valid = is_valid && (isalnum((unsigned char)*letter) || strchr("-_.", *letter));
    if (strchr(name, '['))
        tool_fail(STATUS_USAGE, "%s: \"%s\" is a range; list the hosts, as `scontrol show hostnames` does", line->place,
                  name);
    if (!is_valid || is_number(name))
        tool_fail(STATUS_USAGE, "%s: \"%s\" is not a host name or an IPv4 address", line->place, name);
    if (*line->next == '=')
        tool_fail(STATUS_USAGE, "%s: %s= is not supported; a host takes only slots=N", line->place, name);
}

/* Reads the counts that follow a host's name, and stops before the next name. */
static int take_counts(struct line *line)
{
    int slots = 0, most = 0;

    for (bool is_count = true; is_count;) {
        struct line before = *line;
        char *word = next_word(line);

        if (word && is_one_of(word, "max_slots", "max-slots"))
            most = take_slots(line);
        else if (word && !slots && is_one_of(word, "slots", "cpu"))
            slots = take_slots(line);
        else if (*before.next == ':' || (word && !slots && isdigit((unsigned char)*word) && is_number(word)))
            slots = to_slots(line, slots ? NULL : word);
        else
            is_count = false;
        if (!is_count)
            *line = before;
        free(word);
    }
    return slots ? slots : MAX(most, 1);
}

/* Takes `name` over. The search is from the end, since batch systems repeat a host on consecutive lines. */
static void add_host(struct hosts *hosts, char *name, int slots)
{
    for (size_t i = hosts->count; i-- > 0;) {
        if (strcasecmp(hosts->entries[i].name, name) == 0) {
            hosts->entries[i].slots = MIN(hosts->entries[i].slots + slots, RANKS_MAX + 1);
            free(name);
            return;
        }
    }
    hosts->entries = tool_extend(hosts->entries, hosts->count, sizeof *hosts->entries);
    hosts->entries[hosts->count++] = (struct host){name, slots, 0};
}

/* Returns whether it names any host. A blank does not divide hosts, or a title would be read as some. */
static bool add_line(struct hosts *hosts, const char *text, const char *place)
{
    struct line line = {text, place};
    bool has_host = false;

    for (;; has_host = true) {
        bool is_divided = strcspn(line.next, ",;") < strspn(line.next, separators);
        char *name = next_word(&line);

        if (!name)
            return has_host;
        check_name(&line, name);
        if (has_host && !is_divided)
            tool_fail(STATUS_USAGE, "%s: \"%s\" follows a host; put a comma between hosts, and # before a comment",
                      place, name);
        add_host(hosts, name, take_counts(&line));
    }
}

void hosts_add_list(struct hosts *hosts, const char *list, const char *option)
{
    if (!add_line(hosts, list, option))
        tool_fail(STATUS_USAGE, "%s names no host", option);
}

/* Blanks what editors add unseen: a byte-order mark, a no-break or zero-width space, and DOS's end of file. */
static void blank_invisibles(char *text)
{
    static const char *const invisibles[] = {"\xEF\xBB\xBF", "\xC2\xA0", "\xE2\x80\x8B", "\x1A"};

    for (size_t i = 0; i < COUNT_OF(invisibles); i++)
        for (char *found = text; (found = strstr(found, invisibles[i]));)
            memset(found, ' ', strlen(invisibles[i]));
}

static char *read_text(const char *path)
{
    char *text = tool_allocate(FILE_MAX + 1, 1);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, FILE_MAX, file) : 0;

    if (!file || ferror(file))
        tool_fail(STATUS_USAGE, "cannot read the hostfile %s: %s", path, strerror(errno));
    fclose(file);
    if (strlen(text) < size)
        tool_fail(STATUS_USAGE, "the hostfile %s is not text in UTF-8: it has zero bytes, as UTF-16 does", path);
    if (size == FILE_MAX)
        tool_fail(STATUS_USAGE, "the hostfile %s is not text of less than %d MiB", path, FILE_MAX >> 20);
    blank_invisibles(text);
    return text;
}

void hosts_add_file(struct hosts *hosts, const char *path)
{
    char *text = read_text(path);
    bool has_host = false;
    int number = 1;

    for (char *line = text, *next; *line; line = next, number++) {
        char *end = line + strcspn(line, "\r\n"), *place = tool_format("%s, line %d", path, number);

        next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        line[strcspn(line, "#\r\n")] = '\0';
        has_host |= add_line(hosts, line, place);
        free(place);
    }
    free(text);
    if (!has_host)
        tool_fail(STATUS_USAGE, "the hostfile %s names no host", path);
}

void hosts_fill(struct hosts *hosts, int ranks)
{
    for (size_t i = 0; ranks > 0 && hosts->count > 0; i = (i + 1) % hosts->count) {
        int taken = MIN(ranks, hosts->entries[i].slots);

        hosts->entries[i].ranks += taken;
        ranks -= taken;
    }
    while (hosts->count > 0 && hosts->entries[hosts->count - 1].ranks == 0)
        free(hosts->entries[--hosts->count].name);
}

static bool is_this_machine(const char *name)
{
    char own[NAME_LENGTH_MAX + 1] = "";

    gethostname(own, sizeof own - 1);
    if (is_one_of(name, "localhost", "127.0.0.1") || strcasecmp(name, own) == 0)
        return true;
    own[strcspn(own, ".")] = '\0';
    return strcasecmp(name, own) == 0;
}

bool hosts_are_this_machine(const struct hosts *hosts)
{
    for (size_t i = 0; i < hosts->count; i++)
        if (!is_this_machine(hosts->entries[i].name))
            return false;
    return true;
}
