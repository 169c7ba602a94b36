/* The MINIMPI_ environment variables. One table in settings.c describes them all. */
#ifndef PROGRESS_SETTINGS_H
#define PROGRESS_SETTINGS_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stdint.h>

enum bsend_policy { BSEND_WAIT, BSEND_FAIL };
enum abi_mode { ABI_AUTO, ABI_OFF };
enum report_level { REPORT_NONE, REPORT_LEAKS, REPORT_ALL };

enum { SETTING_TEXT_MAX = 1024 };

#define SETTING_UNSET UINT64_MAX

struct settings {
    char network[SETTING_TEXT_MAX]; /* "auto", "tcp", "ucx", "ofi" or a path */
    uint64_t shm;                   /* a switch */
    uint64_t max_network_contexts;  /* or SETTING_UNSET */
    uint64_t max_registered;        /* or SETTING_UNSET */
    uint64_t bsend;                 /* enum bsend_policy */
    uint64_t unexpected_limit;
    char name_directory[SETTING_TEXT_MAX];
    uint64_t stall_milliseconds, silence_milliseconds;
    char tcp_interfaces[SETTING_TEXT_MAX], tcp_ports[SETTING_TEXT_MAX]; /* the transport reads these itself */
    uint64_t report;                                                    /* enum report_level */
    uint64_t check;                                                     /* a switch */
    char profile[SETTING_TEXT_MAX], trace[SETTING_TEXT_MAX];            /* lib/diagnosis/profile reads these itself */
    uint64_t abi;                                                       /* enum abi_mode */
};

extern INTERNAL struct settings settings;

/* Fills `settings` from the environment. On a bad value it returns false and says in `problem` what is allowed. */
bool settings_load(char *problem, size_t problem_size);

/* From now on a setting has this value, whatever the environment says. Returns false if it is not allowed. */
bool settings_override(size_t index, const char *value);

size_t settings_count(void);

/* Prints a line for each MINIMPI_ variable that is no setting, with the nearest name that is one. */
void settings_warn_unknown(void);

struct setting_description {
    const char *name, *default_value, *meaning;
    char value[SETTING_TEXT_MAX];
};

/* Describes the setting at `index` as last loaded. Returns false past the last one. */
bool settings_describe(size_t index, struct setting_description *description);

#endif
