/* The side of place.h that runs the helper. It reads a line and writes one for each place. */
#include "support/place.h"

#include "support/helper.h"
#include "support/memory_file.h"
#include "support/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNNAMED "\n"

/* Returns the helper's output, which the caller frees, or NULL. */
static char *ask(const char *mode, const char *input, size_t size)
{
    int files[] = {memory_file_create("places", size), memory_file_create("names", 0), -1};
    bool is_ready = files[0] >= 0 && files[1] >= 0 && pwrite(files[0], input, size, 0) == (ssize_t)size;
    char *output = NULL;

    if (is_ready && helper_run((const char *[]){"minimpi-lines", mode, NULL}, files)) {
        off_t length = lseek(files[1], 0, SEEK_END);

        output = length > 0 ? calloc((size_t)length + 1, 1) : NULL;
        if (output && pread(files[1], output, (size_t)length, 0) < 0)
            *output = '\0';
    }
    descriptor_close(&files[0]);
    descriptor_close(&files[1]);
    return output;
}

/* A helper that has failed leaves fewer lines, and perhaps a piece of one. */
static const char *next_line(char **rest)
{
    char *line = strsep(rest, "\n");

    return *rest ? line : NULL;
}

static void name_without_help(const char *text, char *name, size_t size)
{
    struct place_frame frame = {0};
    size_t length = 0;

    *name = '\0';
    for (int i = 0; length < size && place_next_frame(&text, &frame); i++) {
        const char *separator = i == 0 ? "" : i == 1 ? PLACE_CALLERS : ", from ";

        if (frame.is_named)
            length += (size_t)snprintf(name + length, size - length, "%s%s", separator, frame.path);
        else
            length += (size_t)snprintf(name + length, size - length, "%s%#" PRIx64 " (%s)", separator, frame.offset,
                                       frame.path);
    }
}

static bool is_wanted(const struct ordered_map *names, const char *key)
{
    return strcmp(ordered_map_get(names, key), UNNAMED) == 0;
}

static void name_wanted(struct ordered_map *names)
{
    char *input = malloc((size_t)names->count * PLACE_MAX + 1), *end = input;

    for (uint32_t i = 0; input && i < names->count; i++)
        if (is_wanted(names, ordered_map_key_at(names, i)))
            end = stpcpy(stpcpy(end, ordered_map_key_at(names, i)), "\n");

    char *output = input ? ask("name", input, (size_t)(end - input)) : NULL, *rest = output;
    for (uint32_t i = 0; i < names->count; i++) {
        struct place place;
        char name[2 * PLACE_MAX];

        snprintf(place.text, sizeof place.text, "%s", ordered_map_key_at(names, i));
        if (!is_wanted(names, place.text))
            continue;
        const char *line = next_line(&rest);
        if (!line || !*line)
            name_without_help(place.text, name, sizeof name);
        ordered_map_set(names, place.text, line && *line ? line : name);
    }
    free(input);
    free(output);
}

void place_want(struct ordered_map *names, const struct place *place)
{
    if (*place->text && !strchr(place->text, '\n') && !ordered_map_get(names, place->text))
        ordered_map_set(names, place->text, UNNAMED);
}

const char *place_name(struct ordered_map *names, const struct place *place)
{
    place_want(names, place);
    if (!ordered_map_get(names, place->text))
        return "";
    if (is_wanted(names, place->text))
        name_wanted(names);
    return is_wanted(names, place->text) ? "" : ordered_map_get(names, place->text);
}

void places_sample(const pid_t processes[], struct place places[], size_t count)
{
    enum { NUMBER_MAX = 12 };
    char *input = malloc(count * NUMBER_MAX + 1), *end = input;

    for (size_t i = 0; input && i < count; i++)
        end += snprintf(end, NUMBER_MAX + 1, "%d\n", processes[i]);

    char *output = input ? ask("sample", input, (size_t)(end - input)) : NULL, *rest = output;
    for (size_t i = 0; i < count; i++) {
        const char *line = next_line(&rest);

        snprintf(places[i].text, sizeof places[i].text, "%s", line ? line : "");
    }
    free(input);
    free(output);
}
