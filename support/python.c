#include "support/python.h"

#include <stdio.h>

#define WEAK __attribute__((weak, visibility("default")))

WEAK void *PyGILState_GetThisThreadState(void);
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
WEAK void PyErr_Fetch(void **type, void **value, void **traceback);
WEAK void PyErr_Restore(void *type, void *value, void *traceback);
WEAK void PyErr_Clear(void);
WEAK void *PyEval_GetFrame(void);
WEAK int PyFrame_GetLineNumber(void *frame);
WEAK void *PyObject_GetAttrString(void *object, const char *name);
WEAK void *PyUnicode_EncodeFSDefault(void *text);
WEAK char *PyBytes_AsString(void *bytes);
WEAK void Py_IncRef(void *object);
WEAK void Py_DecRef(void *object);

bool python_is_running(void)
{
    return python_is_linked() && PyGILState_GetThisThreadState && PyUnicode_EncodeFSDefault && Py_IsInitialized() &&
           PyGILState_GetThisThreadState();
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

void python_add_lines(struct place *place, unsigned most)
{
    int state = PyGILState_Ensure();
    void *error[3], *frame;

    PyErr_Fetch(&error[0], &error[1], &error[2]);
    frame = PyEval_GetFrame();
    Py_IncRef(frame);
    while (frame && add_line(place, frame) && --most > 0) {
        void *caller = PyObject_GetAttrString(frame, "f_back");

        Py_DecRef(frame);
        frame = caller;
    }
    Py_DecRef(frame);
    PyErr_Restore(error[0], error[1], error[2]);
    PyGILState_Release(state);
}
