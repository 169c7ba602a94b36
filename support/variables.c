/* setenv() frees the list that another thread may be searching or passing to execve(), and unsetenv() moves its
 * entries. So `environ` is pointed at an edited copy instead. That cannot be done under the C library's lock, so a
 * change that another thread makes to the old list at that moment is made again in the new one. */
#include "support/variables.h"

#include "support/compiler.h"
#include "support/text.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OWN_MAX = 64, ENTRY_MAX = 1024 };

/* Of pointers to "NAME=VALUE", with NULL after the last. */
struct entries {
    char **at;
    size_t count;
};

typedef void edit_function(struct entries *entries);

static struct {
    const char *const *prefixes;
    struct entries before; /* `at` is NULL unless between begin and end */
    struct own {
        char *entry, *displaced;
        bool overrides;
    } own[OWN_MAX];
    size_t count;
    bool has_failed;
} loan;

/* Held for every change, and across fork(), whose child would otherwise inherit the C library's lock from us. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* A reader may hold a list or an entry for any time, so they stay for good, and serve again. NULL without memory. */
static void *lasting_copy(const void *bytes, size_t size, size_t room)
{
    static struct copy {
        struct copy *next;
        size_t room;
        char bytes[];
    } * copies;
    struct copy *copy = copies;

    while (copy && (copy->room != room || memcmp(copy->bytes, bytes, size) != 0))
        copy = copy->next;
    if (!copy && (copy = calloc(1, sizeof *copy + room))) {
        *copy = (struct copy){copies, room};
        memcpy(copy->bytes, bytes, size);
        copies = copy;
    }
    return copy ? copy->bytes : NULL;
}

/* ---- Lists ---- */

static size_t length_of(char *const *list)
{
    size_t count = 0;

    while (list && __atomic_load_n(&list[count], __ATOMIC_RELAXED))
        count++;
    return count;
}

/* `at` is NULL without memory. */
static struct entries copy_of(char *const *list, size_t spare)
{
    size_t count = length_of(list);
    struct entries copy = {calloc(count + spare + 1, sizeof(char *)), 0};

    while (copy.at && copy.count < count &&
           (copy.at[copy.count] = __atomic_load_n(&list[copy.count], __ATOMIC_RELAXED)))
        copy.count++;
    return copy;
}

static bool is_same(char *const *list, const struct entries *entries)
{
    for (size_t i = 0; list && i <= entries->count; i++)
        if (__atomic_load_n(&list[i], __ATOMIC_RELAXED) != entries->at[i])
            return false;
    return list || entries->count == 0;
}

/* The place of the variable that `entry` sets, or else that of the final NULL. */
static char **find(const struct entries *entries, const char *entry)
{
    size_t length = strcspn(entry, "=") + 1;
    char **place = entries->at;

    while (*place && strncmp(*place, entry, length) != 0)
        place++;
    return place;
}

static void put(struct entries *entries, char *entry)
{
    char **place = find(entries, entry);

    if (!*place)
        entries->at[++entries->count] = NULL;
    *place = entry;
}

/* ---- Changing the environment ---- */

static char **current_list(void)
{
    return __atomic_load_n(&environ, __ATOMIC_ACQUIRE);
}

/* Passes through the C library's lock. */
static void await_changes_in_progress(void)
{
    unsetenv("minimpi: no such variable");
}

/* Until this has said so, a copy may be of a list that was half edited, or freed. */
static bool is_current(char *const *list, const struct entries *copy)
{
    await_changes_in_progress();
    return current_list() == list && is_same(list, copy);
}

/* Returns false without memory. */
static bool read_environment(char ***list, struct entries *copy)
{
    for (;;) {
        *list = current_list();
        *copy = copy_of(*list, 0);
        if (!copy->at || is_current(*list, copy))
            return copy->at != NULL;
        free(copy->at);
    }
}

/* Unless the variable has been changed once more. `is` or `was` is NULL if it is or was unset. */
static void repeat_change(char *was, char *is)
{
    const char *entry = is ? is : was;
    char *name = strndup(entry, strcspn(entry, "="));

    if (name && entry[strlen(name)] && getenv(name) == (was ? was + strlen(name) + 1 : NULL))
        (void)(is ? putenv(is) : unsetenv(name));
    free(name);
}

static void repeat_late_changes(char *const *old_list, const struct entries *seen, char *const *new_list)
{
    await_changes_in_progress();

    struct entries late = current_list() == new_list ? copy_of(old_list, 0) : (struct entries){0};
    await_changes_in_progress();
    /* Only adding a variable frees the old list, and that also replaces the new one. */
    if (late.at && current_list() == new_list && !is_same(late.at, seen)) {
        for (char **is = late.at; *is; is++)
            if (*find(seen, *is) != *find(&late, *is))
                repeat_change(*find(seen, *is), *is);
        for (char **was = seen->at; *was; was++)
            if (!*find(&late, *was))
                repeat_change(*was, NULL);
    }
    free(late.at);
}

/* A setenv() that has measured the old list may copy as much from the new one, so that is no shorter. */
static char **edited_list(const struct entries *seen, edit_function *edit, bool *differs)
{
    struct entries edited = copy_of(seen->at, OWN_MAX + loan.before.count);
    char **list = NULL;

    if (edited.at) {
        edit(&edited);
        *differs = !is_same(edited.at, seen);
        list = lasting_copy(edited.at, (edited.count + 1) * sizeof *list,
                            (MAX(edited.count, seen->count) + 1) * sizeof *list);
    }
    free(edited.at);
    return list;
}

/* Goes on until the edit finds nothing to do, since a setenv() may have put the old list back. Returns false without
 * memory. */
static bool change_environment(edit_function *edit, bool must_move)
{
    for (;;) {
        struct entries seen;
        char **old_list;
        bool differs = false;

        if (!read_environment(&old_list, &seen))
            return false;
        char **new_list = edited_list(&seen, edit, &differs);
        bool is_due = new_list && new_list != old_list && (differs || must_move);
        if (is_due && is_current(old_list, &seen) &&
            __atomic_compare_exchange_n(&environ, &old_list, new_list, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
            repeat_late_changes(old_list, &seen, new_list);
            must_move = false;
        }
        free(seen.at);
        if (!is_due)
            return new_list != NULL;
    }
}

/* ---- The edits ---- */

static void add_own(struct entries *entries)
{
    for (struct own *own = loan.own; own < loan.own + loan.count; own++) {
        char *present = *find(entries, own->entry);

        if (present != own->entry && (!present || own->overrides)) {
            own->displaced = present;
            put(entries, own->entry);
        }
    }
}

static bool is_of_library(const char *entry)
{
    const char *const *prefix = loan.prefixes;

    while (*prefix && !starts_with(entry, *prefix))
        prefix++;
    return *prefix != NULL;
}

/* What the program has in the place of an entry; NULL if nothing. */
static char *original_of(char *entry)
{
    for (const struct own *own = loan.own; own < loan.own + loan.count; own++)
        if (own->entry == entry)
            return own->displaced;
    return is_of_library(entry) ? *find(&loan.before, entry) : entry;
}

static void remove_own(struct entries *entries)
{
    size_t kept = 0;

    for (size_t i = 0; i < entries->count; i++)
        if ((entries->at[kept] = original_of(entries->at[i])))
            kept++;
    entries->at[entries->count = kept] = NULL;
    for (char **entry = loan.before.at; *entry; entry++)
        if (is_of_library(*entry) && !*find(entries, *entry))
            put(entries, *entry);
}

/* ---- Forking ---- */

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* The child has one thread, and the C library's lock may be held by one that it lacks. */
static void remove_own_in_child(void)
{
    struct entries seen = loan.before.at ? copy_of(environ, 0) : (struct entries){0};
    char **list = seen.at ? edited_list(&seen, remove_own, &(bool){false}) : NULL;

    if (list)
        environ = list;
    free(seen.at);
    unlock();
}

/* ---- The interface ---- */

bool variables_begin(const char *const prefixes[])
{
    static bool watches_forks;
    char **list;

    watches_forks = watches_forks || pthread_atfork(lock, unlock, remove_own_in_child) == 0;
    lock();
    loan.prefixes = prefixes;
    loan.count = 0;
    loan.has_failed = false;
    bool has_begun = watches_forks && read_environment(&list, &loan.before);
    unlock();
    return has_begun;
}

void variables_stage(const char *name, bool overrides, const char *format, ...)
{
    char text[ENTRY_MAX];
    int start = snprintf(text, sizeof text, "%s=", name);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text + start, sizeof text - (size_t)start, format, arguments);
    va_end(arguments);
    lock();

    char *entry = loan.count < OWN_MAX ? lasting_copy(text, strlen(text) + 1, strlen(text) + 1) : NULL;
    if (entry)
        loan.own[loan.count++] = (struct own){.entry = entry, .overrides = overrides};
    loan.has_failed |= !entry;
    unlock();
}

bool variables_publish(void)
{
    lock();
    bool is_published = !loan.has_failed && change_environment(add_own, true);
    /* A value that the program sets from now on stands. */
    for (size_t i = 0; i < loan.count; i++)
        loan.own[i].overrides = false;
    unlock();
    return is_published;
}

void variables_end(void)
{
    lock();
    change_environment(remove_own, false);
    free(loan.before.at);
    loan.before = (struct entries){0};
    unlock();
}
