/* Variables that are set for another library leave the program's alone. */
#include "support/variables.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 500 };

static const char *const prefixes[] = {"THEIRS_", NULL};
static atomic_bool is_over;

static void lend(void)
{
    assert_true(variables_begin(prefixes));
    variables_default("UNSET", "ours");
    variables_default("SET", "ours");
    variables_set("OVERRIDDEN", "ours");
    assert_true(variables_publish());
}

static void only_our_changes_and_the_librarys_are_undone(void **state)
{
    static const char *const names[] = {"SET", "OVERRIDDEN", "REMOVED", "THEIRS_CHANGED", "THEIRS_REMOVED"};

    (void)state;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        setenv(names[i], "old", 1);
    lend();
    assert_string_equal(getenv("UNSET"), "ours");
    assert_string_equal(getenv("SET"), "old");
    assert_string_equal(getenv("OVERRIDDEN"), "ours");
    setenv("ADDED", "new", 1);
    setenv("SET", "new", 1);
    unsetenv("REMOVED");
    setenv("THEIRS_ADDED", "new", 1);
    setenv("THEIRS_CHANGED", "new", 1);
    unsetenv("THEIRS_REMOVED");
    variables_end();

    assert_null(getenv("UNSET"));
    assert_string_equal(getenv("OVERRIDDEN"), "old");
    assert_string_equal(getenv("ADDED"), "new");
    assert_string_equal(getenv("SET"), "new");
    assert_null(getenv("REMOVED"));
    assert_null(getenv("THEIRS_ADDED"));
    assert_string_equal(getenv("THEIRS_CHANGED"), "old");
    assert_string_equal(getenv("THEIRS_REMOVED"), "old");
}

static void lists_serve_again(void **state)
{
    (void)state;
    lend();
    char **first = environ;
    variables_end();
    lend();
    assert_ptr_equal(environ, first);
    variables_end();
}

/* Returns NULL if it has always found the variable. */
static void *search(void *name)
{
    while (!is_over)
        if (!getenv(name))
            return name;
    return NULL;
}

static void readers_are_not_disturbed(void **state)
{
    pthread_t reader;
    void *missed;

    (void)state;
    setenv("LAST", "1", 1);
    assert_int_equal(pthread_create(&reader, NULL, search, "LAST"), 0);
    for (int round = 0; round < ROUNDS; round++) {
        lend();
        variables_end();
    }
    is_over = true;
    pthread_join(reader, &missed);
    assert_null(missed);
}

static char **watched_list;

/* Takes the place of the C library's, through whose lock variables.c passes: once the list has been replaced, a change
 * and a removal that were in progress reach the old one. */
int unsetenv(const char *name) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    size_t length = strlen(name), kept = 0;

    if (watched_list && environ != watched_list) {
        watched_list[0] = "CHANGED=new";
        watched_list[1] = NULL;
        watched_list = NULL;
    }
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, name, length) != 0 || (*entry)[length] != '=')
            environ[kept++] = *entry;
    environ[kept] = NULL;
    return 0;
}

static void changes_to_the_old_list_are_repeated(void **state)
{
    static char *list[] = {"CHANGED=old", "REMOVED=old", NULL};
    char **real = environ;

    (void)state;
    environ = watched_list = list;
    lend();
    variables_end();
    assert_string_equal(environ[0], "CHANGED=new");
    assert_null(environ[1]);
    environ = real;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_our_changes_and_the_librarys_are_undone),
                                       cmocka_unit_test(lists_serve_again), cmocka_unit_test(readers_are_not_disturbed),
                                       cmocka_unit_test(changes_to_the_old_list_are_repeated)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
