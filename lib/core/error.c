/* Slots are used in a ring, so making a code never allocates and never fails. An old code keeps its class for ever. */
#include "lib/core/error.h"

#include "lib/core/call.h"
#include "lib/core/error_class.h"
#include "lib/core/origin.h"
#include "lib/core/runtime.h"
#include "lib/pmi/launcher.h"
#include "progress/notice.h"
#include "support/system.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    SLOTS = (MPI_ERR_LASTCODE >> CLASS_BITS) + 1 - FIRST_SLOT,
    TEXT_SIZE = MPI_MAX_ERROR_STRING - 64, /* leaves room for the class and the rank */
};

_Static_assert(MPI_ERR_ABI <= CLASS_MASK, "every class fits below the slot number");
_Static_assert(FIRST_SLOT << CLASS_BITS > MPI_T_ERR_PVAR_NO_ATOMIC, "no code is one of the tool interface's");

static struct slot {
    int code;
    char text[TEXT_SIZE];
} slots[SLOTS];
static int next_slot;

/* What is known about a code. */
struct explanation {
    int error_class;
    const char *class_name; /* NULL for what the user added */
    const char *text;
    bool has_own_text; /* it tells of one failure, and not of the whole class */
};

__attribute__((format(printf, 3, 0))) static int make_code(const char *name, int error_class, const char *format,
                                                           va_list arguments)
{
    struct slot *slot = &slots[next_slot];
    char text[TEXT_SIZE];
    int length = snprintf(text, sizeof text, "%.64s: ", name);

    /* Not straight into the slot, whose old text may be one of the arguments. */
    vsnprintf(text + length, sizeof text - (size_t)length, format, arguments);
    memcpy(slot->text, text, strlen(text) + 1);
    if (error_class <= MPI_SUCCESS || error_class > MPI_ERR_ABI)
        error_class = MPI_ERR_OTHER;
    slot->code = (FIRST_SLOT + next_slot) << CLASS_BITS | error_class;
    next_slot = (next_slot + 1) % SLOTS;
    return slot->code;
}

int error_format(int error_class, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int code = make_code(call_name(current_call), error_class, format, arguments);
    va_end(arguments);
    return code;
}

int error_no_memory(void)
{
    return error_format(MPI_ERR_NO_MEM, "out of memory%s", resource_limits(ENOMEM));
}

int error_format_in(const char *call_name, int error_class, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int code = make_code(call_name, error_class, format, arguments);
    va_end(arguments);
    return code;
}

/* Returns false for a number that is no code. */
static bool explain(int code, struct explanation *explanation)
{
    *explanation = (struct explanation){0};
    if (code > MPI_ERR_LASTCODE)
        return added_code_describe(code, &explanation->error_class, &explanation->text);

    const struct slot *slot = code >= FIRST_SLOT << CLASS_BITS ? &slots[(code >> CLASS_BITS) - FIRST_SLOT] : NULL;
    const struct standard_class *class = standard_class(slot ? code & CLASS_MASK : code);

    if (code == MPI_ERR_LASTCODE) {
        *explanation = (struct explanation){code, "MPI_ERR_LASTCODE", "the last of the library's codes", false};
        return true;
    }
    if (!class || (slot && class->value == MPI_SUCCESS))
        return false;
    bool has_own_text = slot && slot->code == code;
    *explanation =
        (struct explanation){class->value, class->name, has_own_text ? slot->text : class->meaning, has_own_text};
    return true;
}

int error_class_of(int code)
{
    struct explanation explanation;

    return explain(code, &explanation) ? explanation.error_class : MPI_ERR_UNKNOWN;
}

int error_class_of_cause(const char *cause, int otherwise)
{
    return strstr(cause, strerror(ENOMEM)) || strstr(cause, "out of memory") ? MPI_ERR_NO_MEM : otherwise;
}

const char *error_cause(int code)
{
    struct explanation what;

    if (!explain(code, &what))
        return "unknown error";
    return what.has_own_text ? strstr(what.text, ": ") + strlen(": ") : what.text;
}

void error_describe(int code, char text[MPI_MAX_ERROR_STRING])
{
    struct explanation what;

    if (!explain(code, &what))
        snprintf(text, MPI_MAX_ERROR_STRING, "unknown error code %d", code);
    else if (!what.class_name)
        snprintf(text, MPI_MAX_ERROR_STRING, "%s", what.text);
    else if (what.has_own_text && runtime.size > 0)
        snprintf(text, MPI_MAX_ERROR_STRING, "%s (%s on rank %d)", what.text, what.class_name, runtime.rank);
    else
        snprintf(text, MPI_MAX_ERROR_STRING, "%s (%s)", what.text, what.class_name);
}

void error_abort(int code)
{
    const char *name = call_name(current_call);
    struct notice notice = {.text = ""};
    struct explanation what;

    if (!explain(code, &what))
        snprintf(notice.text, sizeof notice.text, "%s: unknown error code %d", name, code);
    else if (!what.class_name)
        snprintf(notice.text, sizeof notice.text, "%s: %s (the program's error code %d)", name,
                 *what.text ? what.text : "failed", code);
    else if (what.has_own_text)
        snprintf(notice.text, sizeof notice.text, "%s (%s)", what.text, what.class_name);
    else
        snprintf(notice.text, sizeof notice.text, "%s: %s (%s)", name, what.text, what.class_name);
    call_locate_current(&notice.place);
    notice_last(&notice);
    launcher_fail(what.error_class > MPI_SUCCESS && what.error_class <= MPI_ERR_ABI ? what.error_class : 1,
                  runtime.world == WORLD_FINALIZED);
}

static int get_class(int code, int *errorclass)
{
    struct explanation explanation;

    if (!explain(code, &explanation))
        return ERROR(MPI_ERR_ARG, "errorcode is %d, which is not an error code", code);
    *errorclass = explanation.error_class;
    return MPI_SUCCESS;
}

/* It describes any number, because its caller is already handling a failure, which a second one would hide. */
static int get_string(int code, char *string, int *length)
{
    error_describe(code, string);
    *length = (int)strlen(string);
    return MPI_SUCCESS;
}

#include "api/core/error.inc"
