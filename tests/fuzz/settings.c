/* The settings. The input is an environment, a variable on each line. */
#include "progress/settings.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <unistd.h>

enum { VARIABLES_MAX = 16 };

/* What minimpi-info shows for a setting, given as its value, means the same. */
static void check_descriptions(void)
{
    struct setting_description shown, again;
    char problem[300], entry[2 * SETTING_TEXT_MAX];
    struct settings loaded = settings;

    for (size_t i = 0; settings = loaded, settings_describe(i, &shown); i++) {
        if (strcmp(shown.value, shown.default_value) == 0)
            continue;
        snprintf(entry, sizeof entry, "%s=%s", shown.name, shown.value);
        environ = (char *[]){entry, NULL};
        REQUIRE(settings_load(problem, sizeof problem));
        REQUIRE(settings_describe(i, &again) && strcmp(shown.value, again.value) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(&(struct input){data, size}), *rest = text;
    char *variables[VARIABLES_MAX + 1] = {NULL}, **before = environ, problem[300] = "";

    for (size_t i = 0; rest && i < VARIABLES_MAX; i++)
        variables[i] = strsep(&rest, "\n");
    environ = variables;
    settings_warn_unknown();
    if (settings_load(problem, sizeof problem))
        check_descriptions();
    else
        REQUIRE(strstr(problem, "MINIMPI_") && strstr(problem, "must be"));
    environ = before;
    free(text);
    return 0;
}
