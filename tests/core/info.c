/* Info objects keep their keys in order, cut values to the caller's buffer, and refuse bad arguments. */
#include "tests/core/info_value.h"

static void check_keys(MPI_Info info, const char *expected)
{
    char key[MPI_MAX_INFO_KEY];
    int count;

    MPI_Info_get_nkeys(info, &count);
    CHECK_EQUAL(count, strlen(expected));
    for (int n = 0; n < count; n++) {
        MPI_Info_get_nthkey(info, n, key);
        CHECK(key[0] == expected[n] && key[1] == '\0');
    }
}

static void check_order(MPI_Info info)
{
    MPI_Info copy;

    for (const char *letter = "ebadcf"; *letter; letter++)
        MPI_Info_set(info, (char[]){*letter, '\0'}, "old");
    MPI_Info_set(info, "b", "new");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "a");
    MPI_Info_delete(info, "f");
    MPI_Info_set(info, "a", "");
    check_keys(info, "ebdca");
    check_keys(copy, "ebadcf");
    CHECK(info_has(info, "a", "") && info_has(copy, "a", "old") && info_has(copy, "b", "new"));
    CHECK(info_has(info, "B", NULL));
    MPI_Info_free(&copy);
    CHECK(copy == MPI_INFO_NULL);
}

static void check_short_buffers(MPI_Info info)
{
    char value[] = "-------";
    int size = 0, flag;

    MPI_Info_set(info, "key", "value");
    MPI_Info_get_string(info, "key", &size, NULL, &flag);
    CHECK(flag && size == 6);
    size = 3;
    MPI_Info_get_string(info, "key", &size, value, &flag);
    CHECK(size == 6 && memcmp(value, "va\0-", 4) == 0);
    MPI_Info_get(info, "key", 3, value, &flag);
    CHECK(memcmp(value, "val\0-", 5) == 0);
    MPI_Info_get_valuelen(info, "key", &size, &flag);
    CHECK(flag && size == 5);
    MPI_Info_get_string(info, "absent", &size, value, &flag);
    CHECK(!flag && size == 5 && strcmp(value, "val") == 0);
}

static void check_limits(MPI_Info info)
{
    char text[MPI_MAX_INFO_VAL + 2] = {0};
    const char *longest_key = text + MPI_MAX_INFO_VAL + 2 - MPI_MAX_INFO_KEY;

    memset(text, 'x', MPI_MAX_INFO_VAL + 1);
    CHECK_EQUAL(MPI_Info_set(info, longest_key, text + 1), MPI_SUCCESS);
    CHECK(info_has(info, longest_key, text + 1));
    CHECK_ERROR(MPI_Info_set(info, longest_key - 1, "value"), MPI_ERR_INFO_KEY, "has 256 characters");
    CHECK_ERROR(MPI_Info_set(info, "key", text), MPI_ERR_INFO_VALUE, "has 1025 characters");
}

static void check_bad_arguments(MPI_Info info)
{
    char text[MPI_MAX_INFO_KEY];
    int size = -1, flag;

    CHECK_ERROR(MPI_Info_set(info, "", "value"), MPI_ERR_INFO_KEY, "key is empty");
    CHECK_ERROR(MPI_Info_set(info, NULL, "value"), MPI_ERR_INFO_KEY, "key is NULL");
    CHECK_ERROR(MPI_Info_set(info, "key", NULL), MPI_ERR_INFO_VALUE, "value is NULL");
    CHECK_ERROR(MPI_Info_set(MPI_INFO_NULL, "key", "value"), MPI_ERR_INFO, "info is MPI_INFO_NULL");
    CHECK_ERROR(MPI_Info_delete(info, "absent"), MPI_ERR_INFO_NOKEY, "\"absent\"");
    CHECK_ERROR(MPI_Info_get_nthkey(info, 99, text), MPI_ERR_ARG, "n is 99");
    CHECK_ERROR(MPI_Info_get(info, "key", -1, text, &flag), MPI_ERR_ARG, "valuelen is -1");
    CHECK_ERROR(MPI_Info_get_string(info, "key", &size, text, &flag), MPI_ERR_ARG, "buflen is -1");
    CHECK_ERROR(MPI_Info_free(&(MPI_Info){MPI_INFO_ENV}), MPI_ERR_INFO, "cannot be freed");
}

/* `early` was made before MPI_Init. */
static void check_environment(const char *command, MPI_Info early)
{
    char *words[] = {"solver", "-n", "two words", NULL}, size[16];
    MPI_Info info;

    snprintf(size, sizeof size, "%d", size_of(MPI_COMM_WORLD));
    CHECK(info_has(MPI_INFO_ENV, "command", command) && info_has(MPI_INFO_ENV, "argv", "first second"));
    CHECK(info_has(MPI_INFO_ENV, "maxprocs", size) && info_has(early, "maxprocs", size));
    MPI_Info_create_env(3, words, &info);
    CHECK(info_has(info, "command", "solver") && info_has(info, "argv", "-n two words"));
    MPI_Info_free(&info);

    char *huge = memset(allocate(5001), 'x', 5000);
    MPI_Info_create_env(3, (char *[]){"solver", huge, huge}, &info);
    CHECK(info_has(info, "argv", huge + 5001 - MPI_MAX_INFO_VAL));
    MPI_Info_free(&info);
    free(huge);
}

int main(int argc, char **argv)
{
    MPI_Info info, early, freed;

    MPI_Info_create(&info);
    check_order(info);
    MPI_Info_create_env(argc, argv, &early);
    MPI_Init(&argc, &argv);
    return_errors();
    check_limits(info);
    check_bad_arguments(info);
    check_environment(argv[0], early);
    MPI_Info_free(&early);
    MPI_Info_create(&freed);
    MPI_Info_free(&(MPI_Info){freed});
    CHECK_ERROR(MPI_Info_free(&freed), MPI_ERR_INFO, "has been freed");
    MPI_Finalize();
    check_short_buffers(info);
    MPI_Info_free(&info);
    return 0;
}
