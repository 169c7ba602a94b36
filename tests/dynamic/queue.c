/* Clients that arrive together queue, even more of them than a port holds, and each is served once. Closing the port
 * turns away those that are left, and ends an accept that waits in another thread. */
#include "tests/dynamic/jobs.h"

#include <pthread.h>

enum { CLIENTS = 150, LEFT_OVER = 3, THREAD_STACK = 1 << 20 };

static char port[MPI_MAX_PORT_NAME];

static struct client {
    pthread_t thread;
    MPI_Comm self;
    int error;
} clients[CLIENTS];

static void *call(void *argument)
{
    struct client *client = argument;
    int number = (int)(client - clients);
    MPI_Comm inter;

    client->error = MPI_Comm_connect(port, MPI_INFO_NULL, 0, client->self, &inter);
    if (client->error == MPI_SUCCESS) {
        MPI_Send(&number, 1, MPI_INT, 0, 0, inter);
        CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
    }
    return NULL;
}

static void run_clients(void)
{
    pthread_attr_t attributes;
    int refused = 0;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    for (struct client *client = clients; client < clients + CLIENTS; client++) {
        MPI_Comm_dup(MPI_COMM_SELF, &client->self);
        CHECK_EQUAL(pthread_create(&client->thread, &attributes, call, client), 0);
    }
    for (struct client *client = clients; client < clients + CLIENTS; client++) {
        pthread_join(client->thread, NULL);
        MPI_Comm_free(&client->self);
        if (client->error != MPI_SUCCESS) {
            CHECK_ERROR(client->error, MPI_ERR_PORT, "cannot connect to the port");
            refused++;
        }
    }
    CHECK_EQUAL(refused, LEFT_OVER);
}

static void run_server(void)
{
    bool is_served[CLIENTS] = {false};

    MPI_Open_port(MPI_INFO_NULL, port);
    pid_t job = job_start(0, "clients", port);
    for (int served = 0; served < CLIENTS - LEFT_OVER; served++) {
        MPI_Comm inter;
        int number;

        CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_SUCCESS);
        if (served == 0)
            sleep_milliseconds(200);
        MPI_Recv(&number, 1, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
        CHECK(!is_served[number]);
        is_served[number] = true;
        CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
    }
    MPI_Close_port(port);
    job_await(job);
}

static void *accept_in_vain(void *unused)
{
    MPI_Comm inter;

    CHECK_ERROR(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_ERR_PORT, "port");
    return unused;
}

static void close_under_accept(void)
{
    pthread_t thread;

    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK_EQUAL(pthread_create(&thread, NULL, accept_in_vain, NULL), 0);
    sleep_milliseconds(30);
    MPI_Close_port(port);
    pthread_join(thread, NULL);
}

int main(int count, char **arguments)
{
    (void)count;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    return_errors();
    if (has_role(arguments, "clients")) {
        snprintf(port, sizeof port, "%s", arguments[2]);
        run_clients();
    } else {
        run_server();
        close_under_accept();
    }
    return MPI_Finalize();
}
