/* The directory of names: it is private, nothing leaves it, one of many publishers wins, and the dead do not count. */
#include "tests/harness/check.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RIVALS = 6 };

static char base[] = "/tmp/minimpi-test-XXXXXX", directory[64], found[MPI_MAX_PORT_NAME];

/* Another job: for each byte that comes it tries to publish, and answers whether it could. */
static _Noreturn void compete(int orders, int answers)
{
    char byte;

    MPI_Init(NULL, NULL);
    return_errors();
    while (read(orders, &byte, 1) == 1) {
        pid_t winner = MPI_Publish_name("prize", MPI_INFO_NULL, "theirs") == MPI_SUCCESS ? getpid() : 0;

        CHECK(write(answers, &winner, sizeof winner) == sizeof winner);
    }
    _exit(0);
}

static pid_t hold_contest(int orders, int answers)
{
    pid_t winner = 0, answer;

    CHECK(write(orders, (char[RIVALS]){0}, RIVALS) == RIVALS);
    for (int i = 0; i < RIVALS; i++) {
        CHECK(read(answers, &answer, sizeof answer) == sizeof answer);
        CHECK_THAT(!winner || !answer, "both %d and %d have published the name", winner, answer);
        winner = answer ? answer : winner;
    }
    CHECK(winner);
    return winner;
}

static void check_rivals(int orders, int answers)
{
    for (int round = 0; round < RIVALS; round++) {
        pid_t winner = hold_contest(orders, answers);

        CHECK_EQUAL(MPI_Lookup_name("prize", MPI_INFO_NULL, found), MPI_SUCCESS);
        CHECK(strcmp(found, "theirs") == 0);
        if (round == 0) { /* any process of the user may withdraw it */
            CHECK_EQUAL(MPI_Unpublish_name("prize", MPI_INFO_NULL, found), MPI_SUCCESS);
            winner = hold_contest(orders, answers);
        }
        kill(winner, SIGKILL);
        CHECK_EQUAL(waitpid(winner, NULL, 0), winner);
        CHECK_ERROR(MPI_Lookup_name("prize", MPI_INFO_NULL, found), MPI_ERR_NAME, "no running process");
    }
    CHECK_EQUAL(MPI_Publish_name("prize", MPI_INFO_NULL, "ours"), MPI_SUCCESS);
}

static void check_odd_names(void)
{
    char slashes[2][MPI_MAX_PORT_NAME] = {"", ""}, port[16];
    const char *names[] = {"../out", "..", ".", "/", "a/b", "a%2Fb", "A/B", "x\ny", "\xC3\xA9", slashes[0], slashes[1]};
    int before = count_entries(directory);

    memset(slashes[0], '/', MPI_MAX_PORT_NAME - 1);
    memset(slashes[1], '/', MPI_MAX_PORT_NAME - 2);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            snprintf(port, sizeof port, "port %zu", i);
            if (pass == 0)
                CHECK_EQUAL(MPI_Publish_name(names[i], MPI_INFO_NULL, port), MPI_SUCCESS);
            CHECK_EQUAL(MPI_Lookup_name(names[i], MPI_INFO_NULL, found), MPI_SUCCESS);
            CHECK(strcmp(found, port) == 0);
        }
    }
    CHECK_EQUAL(count_entries(directory), before + (int)COUNT_OF(names));
    CHECK_EQUAL(count_entries(base), 1);
}

static void check_format(void)
{
    char path[100], contents[100] = "";

    snprintf(path, sizeof path, "%s/a%%2Fb", directory);
    FILE *file = fopen(path, "r+");
    CHECK(file && fread(contents, 1, sizeof contents - 1, file) > 0);
    CHECK_THAT(strcmp(contents, "minimpi-name 1\nport 4\n") == 0, "the file holds \"%s\"", contents);
    CHECK(fseek(file, 0, SEEK_SET) == 0 && fputs("minimpi-name 2", file) >= 0 && fclose(file) == 0);
    CHECK_ERROR(MPI_Lookup_name("a/b", MPI_INFO_NULL, found), MPI_ERR_NAME, "another version");
}

static void check_unfit_directories(void)
{
    CHECK_ERROR(MPI_Lookup_name("name", MPI_INFO_NULL, found), MPI_ERR_NAME, "no running process");
    CHECK(rmdir(base) == 0);
    CHECK_ERROR(MPI_Publish_name("name", MPI_INFO_NULL, "port"), MPI_ERR_OTHER, "No such file or directory");
    CHECK(mkdir(base, 0700) == 0 && symlink(base, directory) == 0);
    CHECK_ERROR(MPI_Publish_name("name", MPI_INFO_NULL, "port"), MPI_ERR_OTHER, "not a directory of this user alone");
    CHECK(unlink(directory) == 0 && mkdir(directory, 0700) == 0 && chmod(directory, 0755) == 0);
    CHECK_ERROR(MPI_Lookup_name("name", MPI_INFO_NULL, found), MPI_ERR_OTHER, "not a directory of this user alone");
    CHECK(rmdir(directory) == 0);
}

int main(void)
{
    int orders[2], answers[2];

    CHECK(mkdtemp(base) && pipe(orders) == 0 && pipe(answers) == 0);
    setenv("MINIMPI_NAME_DIR", base, 1);
    snprintf(directory, sizeof directory, "%s/minimpi-names-%u", base, geteuid());
    for (int i = 0; i < RIVALS; i++) {
        if (fork() == 0) {
            close(orders[1]);
            compete(orders[0], answers[1]);
        }
    }
    MPI_Init(NULL, NULL);
    return_errors();
    check_unfit_directories();
    check_rivals(orders[1], answers[0]);
    check_odd_names();
    check_format();
    MPI_Finalize();
    CHECK_THAT(rmdir(directory) == 0 && rmdir(base) == 0, "MPI_Finalize has left names in %s", directory);
    return 0;
}
