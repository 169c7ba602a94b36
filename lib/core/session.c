#include "lib/core/session.h"

#include "lib/core/environment.h"
#include "lib/core/errhandler.h"

#include <stdlib.h>
#include <strings.h>

const char *const process_set_names[PROCESS_SETS] = {"mpi://WORLD", "mpi://SELF"};

struct session *session_retain(struct session *session)
{
    if (session)
        session->object.references++;
    return session;
}

void session_release(struct session *session)
{
    if (!session || --session->object.references > 0)
        return;
    errhandler_release(session->object.errhandler);
    info_destroy(session->hints);
    object_unregister(&session->object);
    free(session);
}

struct derived_objects *session_derived(struct session *session)
{
    static struct derived_objects of_world = {LIST_EMPTY(of_world.comms), LIST_EMPTY(of_world.groups)};

    return session ? &session->derived : &of_world;
}

int session_describe_memory(const struct session *session, struct info **info)
{
    const char *kinds = info_get(session ? session->hints : NULL, MEMORY_KINDS_KEY);

    return info_set(info, MEMORY_KINDS_KEY, kinds ? kinds : MEMORY_KINDS);
}

bool process_set_lookup(const char *name, enum process_set *set)
{
    for (*set = 0; *set < PROCESS_SETS; ++*set)
        if (strcasecmp(name, process_set_names[*set]) == 0)
            return true;
    return false;
}
