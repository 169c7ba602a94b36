/* The tool interface. The settings are its control variables, and the counters its performance variables; each kind is
 * one category. There are no events or enumerations. As the standard asks, its functions return their errors and call
 * no handler, and an output that is NULL is left out. */
#include "lib/core/call.h"
#include "lib/core/environment.h"
#include "lib/core/runtime.h"
#include "lib/core/text.h"
#include "lib/diagnosis/counters.h"
#include "progress/settings.h"

enum { CATEGORY_SETTINGS, CATEGORY_COUNTERS, CATEGORIES };

static const char *const categories[CATEGORIES][2] = {{"settings", "the MINIMPI_ variables"},
                                                      {"counters", "what this process has sent, waited for and held"}};

/* A handle of a performance variable. A sum counts only while it is started. */
struct reading {
    uint64_t id, session;
    const struct counter *counter;
    uint64_t value; /* less the counter's, while it is started */
    bool is_started;
};

enum action { START, STOP, RESET };

static int users; /* calls of MPI_T_init_thread that MPI_T_finalize has not matched */
static struct id_table sessions, readings;

static int leave(int result)
{
    lock_release();
    return result;
}

#define TOOL_CALL(body) (lock_acquire(), leave(users > 0 ? (body) : MPI_T_ERR_NOT_INITIALIZED))
#define GIVE(output, value) ((output) ? (void)(*(output) = (value)) : (void)0)

static int give_number(int *output, int number)
{
    GIVE(output, number);
    return output ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

static void give_text(const char *text, char *buffer, int *size)
{
    if (size && buffer && *size > 0) {
        text_copy(buffer, text, (size_t)*size - 1);
        text = buffer;
    }
    GIVE(size, (int)strlen(text) + 1);
}

/* ---- Categories ---- */

static int count_members(int category, int kind)
{
    return category != kind ? 0 : kind == CATEGORY_SETTINGS ? (int)settings_count() : counter_count();
}

static int check_category(int category)
{
    return category >= 0 && category < CATEGORIES ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX;
}

static int describe_category(int category, char *name, int *name_size, char *meaning, int *meaning_size, int *counts[3])
{
    TRY(check_category(category));
    give_text(categories[category][0], name, name_size);
    give_text(categories[category][1], meaning, meaning_size);
    for (int kind = 0; kind <= CATEGORIES; kind++)
        GIVE(counts[kind], count_members(category, kind));
    return MPI_SUCCESS;
}

static int list_members(int category, int kind, int room, int indices[])
{
    TRY(check_category(category));
    if (room < 0 || (room > 0 && !indices))
        return MPI_T_ERR_INVALID;
    for (int i = 0; i < MIN(room, count_members(category, kind)); i++)
        indices[i] = i;
    return MPI_SUCCESS;
}

static int count_events(int category, int *count)
{
    TRY(check_category(category));
    return give_number(count, 0);
}

static int find_category(const char *name, int *index)
{
    for (int i = 0; name && i < CATEGORIES; i++)
        if (strcmp(name, categories[i][0]) == 0)
            return give_number(index, i);
    return name ? MPI_T_ERR_INVALID_NAME : MPI_T_ERR_INVALID;
}

/* ---- Control variables: texts, as the environment would have them. A handle is the index plus one. ---- */

/* Once the process has joined a job they stay as they are. */
static bool are_settings_fixed(void)
{
    return runtime.size > 0;
}

static int find_setting(const char *name, int *index)
{
    struct setting_description setting;

    for (size_t i = 0; name && settings_describe(i, &setting); i++)
        if (strcmp(name, setting.name) == 0)
            return give_number(index, (int)i);
    return name ? MPI_T_ERR_INVALID_NAME : MPI_T_ERR_INVALID;
}

static int describe_setting(int index, char *name, int *name_size, char *meaning, int *meaning_size, int *verbosity,
                            MPI_Datatype *datatype, MPI_T_enum *enumeration, int *bind, int *scope)
{
    struct setting_description setting;

    if (!settings_describe((size_t)index, &setting))
        return MPI_T_ERR_INVALID_INDEX;
    give_text(setting.name, name, name_size);
    give_text(setting.meaning, meaning, meaning_size);
    GIVE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    GIVE(datatype, MPI_CHAR);
    GIVE(enumeration, MPI_T_ENUM_NULL);
    GIVE(bind, MPI_T_BIND_NO_OBJECT);
    GIVE(scope, MPI_T_SCOPE_ALL_EQ);
    return MPI_SUCCESS;
}

static int open_setting(int index, MPI_T_cvar_handle *handle, int *count)
{
    if ((size_t)index >= settings_count())
        return MPI_T_ERR_INVALID_INDEX;
    GIVE(handle, (MPI_T_cvar_handle)((uintptr_t)index + 1));
    return handle ? give_number(count, SETTING_TEXT_MAX) : MPI_T_ERR_INVALID;
}

static int check_setting(MPI_T_cvar_handle handle, const void *buffer)
{
    return (uintptr_t)handle - 1 >= settings_count() ? MPI_T_ERR_INVALID_HANDLE
           : buffer                                  ? MPI_SUCCESS
                                                     : MPI_T_ERR_INVALID;
}

static int close_setting(MPI_T_cvar_handle *handle)
{
    TRY(handle ? check_setting(*handle, handle) : MPI_T_ERR_INVALID);
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

/* MPI_Init says what is wrong with a bad value in the environment. */
static int read_setting(MPI_T_cvar_handle handle, char *buffer)
{
    struct setting_description setting;
    char problem[1];

    TRY(check_setting(handle, buffer));
    if (!are_settings_fixed() && !settings_load(problem, sizeof problem))
        return MPI_T_ERR_NOT_ACCESSIBLE;
    settings_describe((uintptr_t)handle - 1, &setting);
    text_copy(buffer, setting.value, SETTING_TEXT_MAX - 1);
    return MPI_SUCCESS;
}

static int write_setting(MPI_T_cvar_handle handle, const char *text)
{
    TRY(check_setting(handle, text));
    if (are_settings_fixed())
        return MPI_T_ERR_CVAR_SET_NEVER;
    return settings_override((uintptr_t)handle - 1, text) ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

/* ---- Performance variables ---- */

/* The others are continuous and can only be read. */
static bool is_sum(const struct counter *counter)
{
    return counter->class != MPI_T_PVAR_CLASS_LEVEL && counter->class != MPI_T_PVAR_CLASS_GENERIC;
}

static int find_counter(const char *name, int class, int *index)
{
    for (int i = 0; name && counter_at(i); i++)
        if (strcmp(name, counter_at(i)->name) == 0 && class == counter_at(i)->class)
            return give_number(index, i);
    return name ? MPI_T_ERR_INVALID_NAME : MPI_T_ERR_INVALID;
}

static int describe_counter(int index, char *name, int *name_size, char *meaning, int *meaning_size, int *verbosity,
                            int *class, MPI_Datatype *datatype, MPI_T_enum *enumeration, int *bind, int *flags[3])
{
    enum { IS_READ_ONLY, IS_CONTINUOUS, IS_ATOMIC };
    const struct counter *counter = counter_at(index);

    if (!counter)
        return MPI_T_ERR_INVALID_INDEX;
    give_text(counter->name, name, name_size);
    give_text(counter->meaning, meaning, meaning_size);
    GIVE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    GIVE(class, counter->class);
    GIVE(datatype, MPI_UNSIGNED_LONG_LONG);
    GIVE(enumeration, MPI_T_ENUM_NULL);
    GIVE(bind, MPI_T_BIND_NO_OBJECT);
    GIVE(flags[IS_READ_ONLY], !is_sum(counter));
    GIVE(flags[IS_CONTINUOUS], !is_sum(counter));
    GIVE(flags[IS_ATOMIC], is_sum(counter));
    return MPI_SUCCESS;
}

static int create_session(MPI_T_pvar_session *session)
{
    if (!session)
        return MPI_T_ERR_INVALID;

    uint64_t id = id_table_add(&sessions, &sessions);
    *session = (MPI_T_pvar_session)(uintptr_t)id;
    return id ? MPI_SUCCESS : MPI_T_ERR_OUT_OF_SESSIONS;
}

static int check_session(MPI_T_pvar_session session)
{
    return id_table_find(&sessions, (uintptr_t)session) ? MPI_SUCCESS : MPI_T_ERR_INVALID_SESSION;
}

static void discard(struct reading *reading)
{
    id_table_remove(&readings, reading->id);
    free(reading);
}

/* Of one session, or with 0 of all. */
static void discard_readings(uint64_t session)
{
    for (uint32_t i = 0; i < readings.size; i++) {
        struct reading *reading = id_table_at(&readings, i);

        if (reading && (!session || reading->session == session))
            discard(reading);
    }
}

static int free_session(MPI_T_pvar_session *session)
{
    TRY(session ? check_session(*session) : MPI_T_ERR_INVALID);
    discard_readings((uintptr_t)*session);
    id_table_remove(&sessions, (uintptr_t)*session);
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

static int open_reading(MPI_T_pvar_session session, int index, MPI_T_pvar_handle *handle, int *count)
{
    TRY(check_session(session));
    if (!counter_at(index) || !handle || !count)
        return counter_at(index) ? MPI_T_ERR_INVALID : MPI_T_ERR_INVALID_INDEX;

    struct reading *reading = malloc(sizeof *reading);
    uint64_t id = reading ? id_table_add(&readings, reading) : 0;
    if (!id) {
        free(reading);
        return MPI_T_ERR_OUT_OF_HANDLES;
    }
    *reading = (struct reading){id, (uintptr_t)session, counter_at(index), 0, !is_sum(counter_at(index))};
    *handle = (MPI_T_pvar_handle)(uintptr_t)id;
    return give_number(count, 1);
}

static int find_reading(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buffer,
                        struct reading **reading)
{
    TRY(check_session(session));
    *reading = id_table_find(&readings, (uintptr_t)handle);
    if (!*reading || (*reading)->session != (uintptr_t)session)
        return MPI_T_ERR_INVALID_HANDLE;
    return buffer ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

static int close_reading(MPI_T_pvar_session session, MPI_T_pvar_handle *handle)
{
    struct reading *reading;

    TRY(handle ? find_reading(session, *handle, handle, &reading) : MPI_T_ERR_INVALID);
    discard(reading);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

static uint64_t value_of(const struct reading *reading)
{
    return reading->value + (reading->is_started ? counter_read(reading->counter) : 0);
}

static void set(struct reading *reading, uint64_t value, bool is_started)
{
    reading->is_started = is_started;
    reading->value = value - (is_started ? counter_read(reading->counter) : 0);
}

static int read_value(MPI_T_pvar_session session, MPI_T_pvar_handle handle, unsigned long long *value, bool resets)
{
    struct reading *reading;

    TRY(find_reading(session, handle, value, &reading));
    if (resets && !is_sum(reading->counter))
        return MPI_T_ERR_PVAR_NO_ATOMIC;
    *value = value_of(reading);
    if (resets)
        set(reading, 0, reading->is_started);
    return MPI_SUCCESS;
}

static int write_value(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const unsigned long long *value)
{
    struct reading *reading;

    TRY(find_reading(session, handle, value, &reading));
    if (!is_sum(reading->counter))
        return MPI_T_ERR_PVAR_NO_WRITE;
    set(reading, *value, reading->is_started);
    return MPI_SUCCESS;
}

static int act(struct reading *reading, enum action action)
{
    if (!is_sum(reading->counter))
        return action == RESET ? MPI_T_ERR_PVAR_NO_WRITE : MPI_T_ERR_PVAR_NO_STARTSTOP;
    set(reading, action == RESET ? 0 : value_of(reading), action == RESET ? reading->is_started : action == START);
    return MPI_SUCCESS;
}

/* For all handles, it passes over those to which it does not apply. */
static int control(MPI_T_pvar_session session, MPI_T_pvar_handle handle, enum action action)
{
    struct reading *reading;

    if (handle != MPI_T_PVAR_ALL_HANDLES) {
        TRY(find_reading(session, handle, &reading, &reading));
        return act(reading, action);
    }
    for (uint32_t i = 0; i < readings.size; i++)
        if ((reading = id_table_at(&readings, i)) && reading->session == (uintptr_t)session)
            act(reading, action);
    return check_session(session);
}

/* ---- Starting and stopping ---- */

static int start(int required, int *provided)
{
    if (!provided || !thread_level_name(required))
        return MPI_T_ERR_INVALID;
    *provided = required;
    lock_acquire();
    users++;
    return leave(MPI_SUCCESS);
}

static int stop(void)
{
    if (--users > 0)
        return MPI_SUCCESS;
    discard_readings(0);
    id_table_clear(&readings);
    id_table_clear(&sessions);
    return MPI_SUCCESS;
}

#include "api/diagnosis/tool.inc"
