/* Publish_name, Lookup_name and Unpublish_name. A name goes both into the user's directory, where jobs of any launcher
 * see it, and to a launcher that keeps names, whose jobs then need no common file system. */
#include "lib/dynamic/name.h"

#include "lib/core/call.h"
#include "lib/core/info.h"
#include "lib/core/text.h"
#include "lib/dynamic/name_file.h"
#include "lib/pmi/launcher.h"

struct service {
    char name[MPI_MAX_PORT_NAME]; /* without what surrounded it */
    char key[NAME_KEY_MAX];
};

/* Copies an argument that may have been read from a file. */
static int take_line(const char *text, const char *argument, int error_class, char line[MPI_MAX_PORT_NAME])
{
    if (!text)
        return ERROR(error_class, "%s is NULL", argument);

    size_t length = text_trim(&text);
    if (length == 0)
        return ERROR(error_class, "%s is empty", argument);
    if (length >= MPI_MAX_PORT_NAME)
        return ERROR(error_class, "%s is \"%.40s...\", which has over %d characters", argument, text,
                     MPI_MAX_PORT_NAME - 1);
    text_copy(line, text, length);
    return MPI_SUCCESS;
}

static int take_service(const char *name, int error_class, struct service *service)
{
    TRY(take_line(name, "service_name", error_class, service->name));
    name_file_key(service->name, service->key);
    return MPI_SUCCESS;
}

/* Leaves `port` empty if the name is not published. */
static int find_port(const struct service *service, char port[MPI_MAX_PORT_NAME])
{
    TRY(name_file_read(service->key, port));
    if (!*port)
        launcher_lookup(service->key, port);
    return MPI_SUCCESS;
}

static int publish(const char *name, const char *port_name)
{
    char port[MPI_MAX_PORT_NAME], earlier[MPI_MAX_PORT_NAME];
    struct service service;
    bool is_taken = true;

    TRY(take_service(name, MPI_ERR_SERVICE, &service));
    TRY(take_line(port_name, "port_name", MPI_ERR_PORT, port));
    launcher_lookup(service.key, earlier);
    if (!*earlier)
        TRY(name_file_create(service.key, port, &is_taken));
    if (is_taken)
        return ERROR(MPI_ERR_SERVICE, "service_name is \"%.200s\", which a running process has published already",
                     service.name);
    launcher_publish(service.key, port);
    return MPI_SUCCESS;
}

static int look_up(const char *name, char *port_name)
{
    char port[MPI_MAX_PORT_NAME];
    struct service service;

    TRY(take_service(name, MPI_ERR_NAME, &service));
    TRY(find_port(&service, port));
    if (!*port)
        return ERROR(MPI_ERR_NAME,
                     "service_name is \"%.200s\", which no running process of this user has published. Jobs on "
                     "different hosts need MINIMPI_NAME_DIR set to a directory that they share",
                     service.name);
    text_copy(port_name, port, MPI_MAX_PORT_NAME - 1);
    return MPI_SUCCESS;
}

static int unpublish(const char *name, const char *port_name)
{
    char port[MPI_MAX_PORT_NAME], published[MPI_MAX_PORT_NAME];
    struct service service;

    TRY(take_service(name, MPI_ERR_SERVICE, &service));
    TRY(take_line(port_name, "port_name", MPI_ERR_PORT, port));
    TRY(find_port(&service, published));
    if (strcmp(port, published) != 0)
        return ERROR(MPI_ERR_SERVICE, "service_name is \"%.200s\", which is %s", service.name,
                     *published ? "published with another port" : "not published");
    launcher_unpublish(service.key);
    launcher_lookup(service.key, published);
    if (*published)
        return ERROR(MPI_ERR_SERVICE, "service_name is \"%.200s\", which the launcher lets only its publisher withdraw",
                     service.name);
    return name_file_remove(service.key);
}

void names_stop(void)
{
    name_files_remove_own(launcher_unpublish);
}

#include "api/dynamic/name.inc"
