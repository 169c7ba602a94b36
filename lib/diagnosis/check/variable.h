/* What the helper minimpi-variables (tools/variables) writes, one after another, for variables.c to read. */
#ifndef LIB_DIAGNOSIS_CHECK_VARIABLE_H
#define LIB_DIAGNOSIS_CHECK_VARIABLE_H

#include <stdint.h>

/* DWARF's number for the frame pointer. */
#if defined(__x86_64__)
enum { FRAME_REGISTER = 6 };
#elif defined(__aarch64__)
enum { FRAME_REGISTER = 29 };
#else
enum { FRAME_REGISTER = -1 };
#endif

/* What an offset counts from. The second is the stack pointer of the frame's caller. */
enum variable_base { BASE_FILE, BASE_CALL_FRAME, BASE_FRAME_REGISTER, VARIABLE_BASES };

/* What it is, or is an array of. */
enum scalar { SCALAR_OTHER, SCALAR_SIGNED, SCALAR_UNSIGNED, SCALAR_FLOATING };

struct variable {
    int64_t offset;
    uint64_t size;
    uint8_t base;
    uint8_t is_in_scope; /* at the address that was asked about */
    uint8_t may_share;   /* its memory with a temporary, which no listing has */
    uint8_t scalar, width;
    char name[60], scalar_name[32];
};

#endif
