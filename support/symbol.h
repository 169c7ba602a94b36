/* Names for code addresses, for reports. */
#ifndef SUPPORT_SYMBOL_H
#define SUPPORT_SYMBOL_H

#include <stdint.h>

struct symbol {
    char place[160]; /* "exchange+0x4c", or only the offset in the file if that has no symbols */
    char file[256];  /* the program or library */
};

/* Reads the file's own symbol table, since dladdr() knows only exported names. */
void symbol_describe(const void *address, struct symbol *symbol);

/* A code address in a form that any process of the node can name. */
struct site {
    uint64_t offset;
    char path[256], name[128]; /* of the file: to open it by, and to show */
};

/* symbol_describe() in two steps, of which the first is quick and reads no symbols. */
void symbol_locate(const void *address, struct site *site);
void symbol_resolve(const struct site *site, struct symbol *symbol);

#endif
