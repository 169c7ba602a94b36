/* A name that the first rank publishes is seen by the last, until it is withdrawn. Mistakes get their classes. */
#include "tests/harness/check.h"

#include <unistd.h>

static char service[64], found[MPI_MAX_PORT_NAME];

static void check_mistakes(void)
{
    char too_long[MPI_MAX_PORT_NAME + 1] = "";

    memset(too_long, 'x', MPI_MAX_PORT_NAME);
    CHECK_ERROR(MPI_Publish_name(NULL, MPI_INFO_NULL, "port"), MPI_ERR_ARG, "service_name is NULL");
    CHECK_ERROR(MPI_Publish_name(" \r\n", MPI_INFO_NULL, "port"), MPI_ERR_SERVICE, "service_name is empty");
    CHECK_ERROR(MPI_Publish_name(too_long, MPI_INFO_NULL, "port"), MPI_ERR_SERVICE, "over 1023 characters");
    CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, NULL), MPI_ERR_PORT, "port_name is NULL");
    CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, ""), MPI_ERR_PORT, "port_name is empty");
    CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, too_long), MPI_ERR_PORT, "over 1023 characters");
    CHECK_ERROR(MPI_Publish_name(service, (MPI_Info)MPI_COMM_WORLD, "port"), MPI_ERR_INFO, "info");
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, NULL), MPI_ERR_ARG, "port_name is NULL");
    CHECK_ERROR(MPI_Lookup_name("", MPI_INFO_NULL, found), MPI_ERR_NAME, "service_name is empty");
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME, service);
    CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, "port"), MPI_ERR_SERVICE, "not published");
}

static void check_published(const char *port)
{
    char as_in_a_file[100];

    snprintf(as_in_a_file, sizeof as_in_a_file, "\xEF\xBB\xBF %s\t\r\n", service);
    CHECK_EQUAL(MPI_Lookup_name(as_in_a_file, MPI_INFO_NULL, found), MPI_SUCCESS);
    CHECK_THAT(strcmp(found, port) == 0, "the port is \"%s\"", found);
    CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE, "has published already");
    CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE, "another port");
}

/* The publisher looks first, since that must not cost it its hold on the name. */
static void publish_and_withdraw(const char *port)
{
    if (rank_in(MPI_COMM_WORLD) == 0) {
        CHECK_EQUAL(MPI_Publish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
        check_published(port);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    check_published(port);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 0)
        CHECK_EQUAL(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME, service);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    char longest[MPI_MAX_PORT_NAME] = "";
    unsigned long long number;

    MPI_Init(NULL, NULL);
    return_errors();
    /* Tests on other simulated hosts share the directory, and have the same process ids. */
    CHECK_EQUAL(getentropy(&number, sizeof number), 0);
    snprintf(service, sizeof service, "ocean model %llx", number);
    MPI_Bcast(service, sizeof service, MPI_CHAR, 0, MPI_COMM_WORLD);
    check_mistakes();
    MPI_Barrier(MPI_COMM_WORLD);

    publish_and_withdraw("any text");
    memset(longest, 'p', sizeof longest - 1);
    publish_and_withdraw(longest);
    MPI_Finalize();
    return 0;
}
