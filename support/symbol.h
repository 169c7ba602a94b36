/* Names for code addresses, for reports. */
#ifndef SUPPORT_SYMBOL_H
#define SUPPORT_SYMBOL_H

struct symbol {
    char place[160]; /* "exchange+0x4c", or only the offset in the file if that has no symbols */
    char file[256];  /* the program or library */
};

/* Reads the file's own symbol table, since dladdr() knows only exported names. */
void symbol_describe(const void *address, struct symbol *symbol);

#endif
