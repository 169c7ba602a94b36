#include "support/python.h"

#include "support/clock.h"
#include "support/system.h"

#include <stdio.h>

#define WEAK __attribute__((weak, visibility("default")))

WEAK void *PyGILState_GetThisThreadState(void);
WEAK int PyGILState_Check(void);
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
WEAK void PyErr_Fetch(void **type, void **value, void **traceback);
WEAK void PyErr_Restore(void *type, void *value, void *traceback);
WEAK void PyErr_Clear(void);
WEAK void *PyInterpreterState_Main(void);
WEAK void *PyInterpreterState_ThreadHead(void *interpreter);
WEAK void *PyThreadState_Next(void *thread);
WEAK void *PyThreadState_GetFrame(void *thread);
WEAK int PyFrame_GetLineNumber(void *frame);
WEAK void *PyObject_GetAttrString(void *object, const char *name);
WEAK void *PyUnicode_EncodeFSDefault(void *text);
WEAK char *PyBytes_AsString(void *bytes);
WEAK void Py_DecRef(void *object);

bool python_is_running(void)
{
    return python_is_linked() && PyThreadState_GetFrame && Py_IsInitialized() && PyGILState_GetThisThreadState();
}

/* Returns a new reference, or NULL. */
static void *bytes_of(void *code, const char *attribute)
{
    void *text = PyObject_GetAttrString(code, attribute), *bytes = text ? PyUnicode_EncodeFSDefault(text) : NULL;

    PyErr_Clear();
    Py_DecRef(text);
    return bytes;
}

/* Returns false for what is no frame, as None is at the end of the chain. */
static bool add_line(struct place *place, void *frame)
{
    void *code = PyObject_GetAttrString(frame, "f_code");
    char text[PLACE_MAX];

    if (!code)
        return false;
    void *file = bytes_of(code, "co_filename"), *function = bytes_of(code, "co_name");
    if (file && function) {
        snprintf(text, sizeof text, "%s:%d in %s", PyBytes_AsString(file), PyFrame_GetLineNumber(frame),
                 PyBytes_AsString(function));
        place_add_text(place, text);
    }
    Py_DecRef(function);
    Py_DecRef(file);
    Py_DecRef(code);
    return true;
}

struct reading {
    struct place *place;
    unsigned most;
    void *thread;
};

/* The caller has the interpreter's lock. */
static void add_lines(struct reading reading)
{
    void *error[3];

    PyErr_Fetch(&error[0], &error[1], &error[2]);

    void *frame = PyThreadState_GetFrame(reading.thread);
    while (frame && add_line(reading.place, frame) && --reading.most > 0) {
        void *caller = PyObject_GetAttrString(frame, "f_back");

        Py_DecRef(frame);
        frame = caller;
    }
    Py_DecRef(frame);
    PyErr_Restore(error[0], error[1], error[2]);
}

/* A thread that holds the interpreter's lock may itself be in a call that waits for ours, and a wait for that lock
 * cannot be given up. So a scout waits for it instead, one at a time. */
enum { NO_SCOUT, WAITING, GIVEN_UP, READING, DONE };
static atomic_uint scout;
static struct reading errand;

static bool change_scout(unsigned from, unsigned to)
{
    return atomic_compare_exchange_strong(&scout, &from, to);
}

static void *run_scout(void *unused)
{
    int state = PyGILState_Ensure();
    bool is_wanted = change_scout(WAITING, READING);

    if (is_wanted)
        add_lines(errand);
    PyGILState_Release(state);
    atomic_store(&scout, is_wanted ? DONE : NO_SCOUT);
    futex_wake(&scout);
    return unused;
}

/* Each failure halves the patience, so that a program that often holds the lock for long loses 2 s in all. */
static void send_scout(struct reading reading)
{
    static _Atomic uint64_t patience = SECOND;
    uint64_t deadline = clock_now() + patience;
    pthread_t thread;

    if (!change_scout(NO_SCOUT, WAITING))
        return;
    errand = reading;
    if (thread_start(&thread, run_scout, NULL) == 0) {
        pthread_detach(thread);
        for (unsigned seen; (seen = atomic_load(&scout)) != DONE;) {
            if (clock_now() >= deadline && change_scout(WAITING, GIVEN_UP)) {
                patience /= 2;
                return;
            }
            futex_wait(&scout, seen, seen == WAITING ? deadline : NEVER);
        }
    }
    atomic_store(&scout, NO_SCOUT);
}

void python_add_lines(struct place *place, unsigned most)
{
    struct reading reading = {place, most, PyGILState_GetThisThreadState()};

    if (!PyGILState_Check() && (PyInterpreterState_ThreadHead(PyInterpreterState_Main()) != reading.thread ||
                                PyThreadState_Next(reading.thread))) {
        send_scout(reading);
        return;
    }
    int state = PyGILState_Ensure();

    add_lines(reading);
    PyGILState_Release(state);
}
