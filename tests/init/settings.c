/* A bad value of a setting stops MPI_Init with the choices, and an unknown name warns with the nearest one. */
#include "tests/core/child.h"

static const char *name, *value;

static void start_with_setting(void)
{
    setenv(name, value, 1);
    MPI_Init(NULL, NULL);
    MPI_Finalize();
}

static struct outcome run_with(const char *setting, const char *text)
{
    name = setting;
    value = text;
    return run_child(start_with_setting);
}

static void check_accepted(const char *setting, const char *text)
{
    struct outcome outcome = run_with(setting, text);

    CHECK_THAT(outcome.status == 0 && !outcome.output[0], "%s=%s gave %s", setting, text, outcome.output);
}

static void check_refused(const char *setting, const char *text, const char *choice)
{
    struct outcome outcome = run_with(setting, text);

    CHECK_THAT(outcome.status != 0 && strstr(outcome.output, setting) && strstr(outcome.output, text) &&
                   strstr(outcome.output, choice),
               "%s=%s gave status %d and %s", setting, text, outcome.status, outcome.output);
}

int main(void)
{
    static const char *const sizes[] = {"", "1048576", "64m", "64MB", " 64MiB ", "1.5G"};
    static const char *const bad_sizes[] = {"lots", "-1", "64X", "1.5.5G", "99999999999999999999G", "nan"};

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        check_accepted("MINIMPI_UNEXPECTED_LIMIT", sizes[i]);
    for (size_t i = 0; i < COUNT_OF(bad_sizes); i++)
        check_refused("MINIMPI_UNEXPECTED_LIMIT", bad_sizes[i], "64M");
    check_accepted("MINIMPI_BSEND", " Fail ");
    check_refused("MINIMPI_BSEND", "sometimes", "wait");
    check_refused("MINIMPI_NAME_DIR", "~/names", "an absolute path");
    check_refused("MINIMPI_REPORT", "everything", "leaks");

    name = "MINIMPI_BSNED";
    value = "fail";
    CHECK_CHILD(start_with_setting, 0, "MINIMPI_BSEND");
    return 0;
}
