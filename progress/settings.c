#include "progress/settings.h"

#include "support/message.h"
#include "support/spelling.h"
#include "support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PREFIX "MINIMPI_"

enum { CHOICES_MAX = 8 };

struct settings settings;

enum setting_kind {
    CHOICE,         /* the value is the index */
    SWITCH,         /* the value is the index's lowest bit */
    SIZE,           /* the value is SETTING_UNSET where the default is no number */
    COUNT,          /* likewise, and at least 1 */
    SECONDS,        /* the value is in milliseconds */
    CHOICE_OR_PATH, /* the value is text */
    TEXT,           /* which its user checks */
    DIRECTORY,      /* the value is an absolute path */
};

static const struct setting {
    const char *name, *default_value, *meaning;
    enum setting_kind kind;
    void *value;
    const char *choices[CHOICES_MAX];
} table[] = {
    {PREFIX "NETWORK",
     "auto",
     "the transport between nodes",
     CHOICE_OR_PATH,
     settings.network,
     {"auto", "tcp", "ucx", "ofi"}},
    {PREFIX "TCP_INTERFACES",
     "all",
     "the names or subnets of the interfaces that tcp uses, the best first",
     TEXT,
     settings.tcp_interfaces,
     {NULL}},
    {PREFIX "TCP_PORTS", "any", "the range of ports on which tcp listens", TEXT, settings.tcp_ports, {NULL}},
    {PREFIX "SILENCE_SECONDS",
     "900",
     "how long another host of the job may be silent before the job ends; 0 is for ever",
     SECONDS,
     &settings.silence_milliseconds,
     {NULL}},
    {PREFIX "SHM",
     "on",
     "whether ranks on one node use shared memory; off sends through the network",
     SWITCH,
     &settings.shm,
     {"off", "on", "no", "yes", "false", "true", "0", "1"}},
    {PREFIX "MAX_CONTEXTS",
     "from the device",
     "network contexts that the job may open on a node; ranks beyond them relay through the others",
     COUNT,
     &settings.max_network_contexts,
     {NULL}},
    {PREFIX "MAX_REGISTERED",
     "from the limits",
     "bytes that a rank may keep pinned for the network",
     SIZE,
     &settings.max_registered,
     {NULL}},
    {PREFIX "BSEND",
     "wait",
     "what a buffered send does when the buffer is full: wait for space, or fail with MPI_ERR_BUFFER",
     CHOICE,
     &settings.bsend,
     {"wait", "fail"}},
    {PREFIX "UNEXPECTED_LIMIT",
     "64M",
     "memory that a rank holds for receives not yet posted",
     SIZE,
     &settings.unexpected_limit,
     {NULL}},
    {PREFIX "NAME_DIR", "/tmp", "where published service names are kept", DIRECTORY, settings.name_directory, {NULL}},
    {PREFIX "STALL_SECONDS",
     "60",
     "a wait this long with no progress says what it waits for; 0 is off",
     SECONDS,
     &settings.stall_milliseconds,
     {NULL}},
    {PREFIX "REPORT", "leaks", "what MPI_Finalize prints", CHOICE, &settings.report, {"none", "leaks", "all"}},
    {PREFIX "CHECK",
     "off",
     "whether calls are checked for mistakes that would otherwise pass in silence",
     SWITCH,
     &settings.check,
     {"off", "on", "no", "yes", "false", "true", "0", "1"}},
    {PREFIX "PROFILE",
     "off",
     "on prints where the time went; FILE.html or FILE.json also writes it",
     TEXT,
     settings.profile,
     {NULL}},
    {PREFIX "TRACE", "off", "FILE.json or FILE.otf2 gets a timeline of the job", TEXT, settings.trace, {NULL}},
    {PREFIX "ABI",
     "auto",
     "whether mpiexec runs a program that was built for another MPI library on minimpi",
     CHOICE,
     &settings.abi,
     {"auto", "off"}},
};

static char overrides[COUNT_OF(table)][SETTING_TEXT_MAX]; /* empty where there is none */

/* Copies `text` without its outer blanks. Returns false if it does not fit. */
static bool trim(const char *text, char trimmed[SETTING_TEXT_MAX])
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    snprintf(trimmed, SETTING_TEXT_MAX, "%.*s", (int)MIN(length, SETTING_TEXT_MAX - 1), text);
    return length < SETTING_TEXT_MAX;
}

/* Reads "", "B", "K", "KB", "KiB" and so on. Every unit is a power of 1024. */
static bool parse_unit(const char *text, double *unit)
{
    static const char letters[] = "kmgt";
    const char *letter = *text ? strchr(letters, *text | 0x20) : NULL;

    *unit = letter ? (double)(UINT64_C(1024) << 10 * (letter - letters)) : 1;
    if (letter && strcasecmp(++text, "ib") == 0)
        return true;
    return !*text || strcasecmp(text, "b") == 0;
}

static bool parse_size(const char *text, uint64_t *size)
{
    long double number, scale;
    double unit;

    text = parse_decimal(text, &number, &scale);
    if (!text || !parse_unit(text, &unit) || (scale > 1 && unit == 1) || number / scale * unit >= 0x1p63)
        return false;
    *size = (uint64_t)(number / scale * unit);
    return true;
}

static bool parse_count(const char *text, uint64_t *count)
{
    return !text[strspn(text, "0123456789")] && parse_size(text, count) && *count > 0;
}

/* A time that is not zero never rounds to zero. */
static bool parse_seconds(const char *text, uint64_t *milliseconds)
{
    long double number, scale;

    text = parse_decimal(text, &number, &scale);
    if (!text || (*text && strcasecmp(text, "s") != 0) || number / scale > 1e9)
        return false;
    *milliseconds = MAX((uint64_t)(number * 1000 / scale), (uint64_t)(number > 0));
    return true;
}

static bool set_text(const struct setting *setting, const char *text)
{
    snprintf(setting->value, SETTING_TEXT_MAX, "%s", text);
    return true;
}

static bool parse(const struct setting *setting, const char *text)
{
    uint64_t *number = setting->value;

    if (setting->kind == TEXT)
        return set_text(setting, text);
    if (setting->kind == DIRECTORY)
        return *text == '/' && set_text(setting, text);
    if (setting->kind == SECONDS)
        return parse_seconds(text, number);
    if (setting->kind == SIZE || setting->kind == COUNT) {
        *number = SETTING_UNSET;
        return (setting->kind == SIZE ? parse_size : parse_count)(text, number) ||
               strcmp(text, setting->default_value) == 0;
    }
    for (size_t i = 0; i < CHOICES_MAX && setting->choices[i]; i++) {
        if (strcasecmp(text, setting->choices[i]) != 0)
            continue;
        if (setting->kind == CHOICE_OR_PATH)
            return set_text(setting, setting->choices[i]);
        *number = setting->kind == SWITCH ? i % 2 : i;
        return true;
    }
    return setting->kind == CHOICE_OR_PATH && strchr(text, '/') && set_text(setting, text);
}

static void describe_problem(const struct setting *setting, const char *text, char *problem, size_t problem_size)
{
    char choices[128] = "a size such as 65536, 64M, 64MiB or 1.5G";
    int length = 0;

    if (setting->kind == DIRECTORY)
        snprintf(choices, sizeof choices, "an absolute path");
    if (setting->kind == TEXT)
        snprintf(choices, sizeof choices, "shorter than %d bytes", SETTING_TEXT_MAX);
    if (setting->kind == COUNT)
        snprintf(choices, sizeof choices, "a whole number from 1 on");
    if (setting->kind == SECONDS)
        snprintf(choices, sizeof choices, "a number of seconds such as 60 or 0.5, up to 1000000000");
    for (size_t i = 0; i < CHOICES_MAX && setting->choices[i]; i++) {
        bool is_last = i + 1 == CHOICES_MAX || !setting->choices[i + 1];
        const char *separator = is_last ? " or " : ", ";

        length += snprintf(choices + length, sizeof choices - length, "%s%s", i ? separator : "", setting->choices[i]);
    }
    snprintf(problem, problem_size, "%s is \"%.100s\", but must be %s%s", setting->name, text, choices,
             setting->kind == CHOICE_OR_PATH ? ", or the path of a transport plugin" : "");
}

bool settings_load(char *problem, size_t problem_size)
{
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        const char *given = *overrides[setting - table] ? overrides[setting - table] : getenv(setting->name);
        char text[SETTING_TEXT_MAX];

        if (!trim(given ? given : "", text) || !parse(setting, *text ? text : setting->default_value)) {
            describe_problem(setting, text, problem, problem_size);
            return false;
        }
    }
    return true;
}

bool settings_override(size_t index, const char *value)
{
    char text[SETTING_TEXT_MAX];

    if (!trim(value, text) || !parse(&table[index], *text ? text : table[index].default_value))
        return false;
    snprintf(overrides[index], sizeof overrides[index], "%s", *text ? text : table[index].default_value);
    return true;
}

size_t settings_count(void)
{
    return COUNT_OF(table);
}

/* A name that was cut short is nearest to the one that it starts. */
static const char *nearest_name(const char *given, size_t length)
{
    const char *nearest = table[0].name;

    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (strncasecmp(given, table[i].name, length) == 0)
            return table[i].name;
        if (spelling_distance(given, length, table[i].name) < spelling_distance(given, length, nearest))
            nearest = table[i].name;
    }
    return nearest;
}

static bool is_for_compiler_wrapper(const char *entry)
{
    return starts_with(entry, PREFIX "CC=") || starts_with(entry, PREFIX "CXX=") || starts_with(entry, PREFIX "FC=");
}

void settings_warn_unknown(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");

        if (!starts_with(*entry, PREFIX) || is_for_compiler_wrapper(*entry))
            continue;
        const char *nearest = nearest_name(*entry, length);
        if (strlen(nearest) != length || strncmp(*entry, nearest, length) != 0)
            message_print("%.*s is not a setting and is ignored; the nearest one is %s", (int)length, *entry, nearest);
    }
}

static void format_size(uint64_t size, char *text, size_t capacity)
{
    static const char *const units[] = {"", "K", "M", "G", "T"};
    size_t unit = 0;

    for (; size && size % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1024;
    snprintf(text, capacity, "%llu%s", (unsigned long long)size, units[unit]);
}

bool settings_describe(size_t index, struct setting_description *description)
{
    if (index >= COUNT_OF(table))
        return false;
    const struct setting *setting = &table[index];
    const uint64_t *number = setting->value;
    const char *text = setting->default_value;

    *description = (struct setting_description){setting->name, setting->default_value, setting->meaning, ""};
    if (setting->kind == CHOICE_OR_PATH || setting->kind == TEXT || setting->kind == DIRECTORY)
        text = setting->value;
    else if (setting->choices[0])
        text = setting->choices[*number];
    if (setting->kind == SIZE && *number != SETTING_UNSET)
        format_size(*number, description->value, sizeof description->value);
    else if (setting->kind == COUNT && *number != SETTING_UNSET)
        snprintf(description->value, sizeof description->value, "%llu", (unsigned long long)*number);
    else if (setting->kind == SECONDS)
        snprintf(description->value, sizeof description->value, "%.13g", (double)*number / 1000);
    else
        snprintf(description->value, sizeof description->value, "%s", text);
    return true;
}
