/* mpiexec's command line and the files that it names. The input is an argument on each line; after a zero byte comes
 * what every file holds. Nothing is started. */
#include "tools/launch/options.h"
#include "tests/fuzz/isolate.h"
#include "tools/launch/layout.h"

#include <stdio.h>

enum { ARGUMENTS_MAX = 64 };

static struct input file;

WRAP(FILE *, fopen64, void)
{
    return fmemopen((void *)file.data, file.size, "r");
}

WRAP(void, tool_fail, int status)
{
    REQUIRE(status != 0);
    isolate_finish();
}

WRAP(void, tool_finish, void)
{
    isolate_finish();
}

/* A name may end up in a command for a remote shell. */
static void check_name(const char *name)
{
    REQUIRE(*name && *name != '-' && *name != '+' && !strpbrk(name, " \t\n\r;&|$`'\"\\<>()*?#"));
}

static void check_hosts(const struct layout *layout, int size)
{
    int ranks = 0;

    for (size_t i = 0; i < layout->hosts.count; i++) {
        const struct host_entry *entry = &layout->hosts.entries[i];

        check_name(entry->host->name);
        if (entry->host->user)
            check_name(entry->host->user);
        REQUIRE(entry->slots > 0);
        ranks += entry->slots;
    }
    REQUIRE(ranks == size && layout->map.count == (size_t)size);
}

static void play(struct input input)
{
    char *arguments[ARGUMENTS_MAX + 1] = {"mpiexec"}, *rest = strndup((const char *)input.data, input.size);
    size_t used = rest ? strlen(rest) + 1 : 0;
    struct options options;
    int count = 1;

    file = used < input.size ? (struct input){input.data + used, input.size - used} : (struct input){input.data, 0};
    while (rest && count < ARGUMENTS_MAX)
        arguments[count++] = strsep(&rest, "\n");
    options_parse(arguments + 1, &options);

    struct layout layout = layout_make(&options);
    REQUIRE(options.size > 0 && options.size <= RANKS_MAX && options.timeout >= 0);
    for (int i = 0; i < options.program_count; i++)
        REQUIRE(options.programs[i].arguments[0] && options.programs[i].ranks > 0);
    check_hosts(&layout, options.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    isolate(play, (struct input){data, size});
    return 0;
}
