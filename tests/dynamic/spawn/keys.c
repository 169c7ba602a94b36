/* Each program of a spawn gets its own arguments, directory and count. */
#include "tests/dynamic/spawn/family.h"

enum { REPORT_SIZE = 2 * PATH_MAX, PARENTS_DESCRIPTOR = 200 };

static const char *own_value(const char *key, char value[MPI_MAX_INFO_VAL])
{
    int size = MPI_MAX_INFO_VAL, is_set;

    MPI_Info_get_string(MPI_INFO_ENV, key, &size, value, &is_set);
    return is_set ? value : "";
}

/* The parent is left with a communicator that is freed, not disconnected. */
static void report(MPI_Comm parent, char **arguments)
{
    char text[REPORT_SIZE], value[MPI_MAX_INFO_VAL];
    int length = snprintf(text, sizeof text, "%d in %s:", world_attribute(MPI_APPNUM), own_value("wdir", value));

    for (char **argument = arguments + 1; *argument; argument++)
        length += snprintf(text + length, sizeof text - (size_t)length, "<%s>", *argument);
    CHECK(strcmp(own_value("command", value), own_path()) == 0);
    CHECK(close(PARENTS_DESCRIPTOR) != 0);
    MPI_Send(text, length + 1, MPI_CHAR, 0, 0, parent);
    MPI_Comm_free(&parent);
    CHECK(parent_comm() == MPI_COMM_NULL);
}

static void expect_report(MPI_Comm children, int rank, int program, const char *directory, const char *arguments)
{
    char expected[REPORT_SIZE], text[REPORT_SIZE];

    if (rank_in(children) != 0)
        return;
    snprintf(expected, sizeof expected, "%d in %s:%s", program, directory, arguments);
    MPI_Recv(text, sizeof text, MPI_CHAR, rank, 0, children, MPI_STATUS_IGNORE);
    CHECK_THAT(strcmp(text, expected) == 0, "child %d reports \"%s\", not \"%s\"", rank, text, expected);
}

static void check_multiple(const char *home, char *name)
{
    char relative[PATH_MAX];
    char *commands[] = {own_path(), name, relative};
    char **arguments[] = {(char *[]){":", "-n", "", "two words", ":", NULL}, MPI_ARGV_NULL, (char *[]){"x", NULL}};
    MPI_Info keys[] = {info_with("host", "localhost"), info_with("path", home), info_with("wdir", home)};
    int maxprocs[] = {1, 3, 1}, codes[5];
    MPI_Comm children;

    snprintf(relative, sizeof relative, "./%s", name);
    MPI_Info_set(keys[1], "wdir", "usr");
    MPI_Info_set(keys[1], "soft", "0:100:2");
    MPI_Info_set(keys[1], "unknown", "is ignored");
    MPI_Comm_spawn_multiple(3, commands, arguments, maxprocs, keys, 0, MPI_COMM_WORLD, &children, codes);
    CHECK_EQUAL(remote_size_of(children), 4);
    for (int i = 0; i < 5; i++)
        CHECK_EQUAL(codes[i], i == 3 ? MPI_ERR_SPAWN : MPI_SUCCESS);
    expect_report(children, 0, 0, "/", "<:><-n><><two words><:>");
    expect_report(children, 1, 1, "/usr", "");
    expect_report(children, 2, 1, "/usr", "");
    expect_report(children, 3, 2, home, "<x>");
    MPI_Comm_free(&children);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        MPI_Info_free(&keys[i]);
}

static void check_soft(const char *soft, int maxprocs, int expected)
{
    MPI_Info keys = info_with("soft", soft);
    MPI_Comm children;

    MPI_Comm_spawn_multiple(1, (char *[]){own_path()}, MPI_ARGVS_NULL, &maxprocs, &keys, 0, MPI_COMM_WORLD, &children,
                            MPI_ERRCODES_IGNORE);
    CHECK_EQUAL(remote_size_of(children), expected);
    for (int rank = 0; rank < expected; rank++)
        expect_report(children, rank, 0, "/", "");
    MPI_Comm_free(&children);
    MPI_Info_free(&keys);
}

int main(int count, char **arguments)
{
    char home[PATH_MAX];

    MPI_Init(&count, &arguments);
    if (parent_comm() != MPI_COMM_NULL) {
        report(parent_comm(), arguments);
    } else {
        snprintf(home, sizeof home, "%s", own_path());
        CHECK(chdir("/") == 0 && dup2(STDERR_FILENO, PARENTS_DESCRIPTOR) >= 0);
        char *name = strrchr(home, '/');
        *name++ = '\0';
        check_multiple(home, name);
        check_soft(" 9, 1 ,-4\r\n", 8, 1);
        check_soft("14:-5:-4", 5, 2);
    }
    MPI_Finalize();
    return 0;
}
