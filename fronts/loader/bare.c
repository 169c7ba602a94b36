#include "fronts/loader/bare.h"

#include <fcntl.h>
#include <sys/syscall.h>

char **bare_arguments, **bare_variables;

__attribute__((constructor)) static void keep(int count, char **arguments, char **variables)
{
    (void)count;
    bare_arguments = arguments;
    bare_variables = variables;
}

long bare_call(long number, long first, long second, long third, long fourth)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = fourth;

    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(r10) : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second,
                     x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;

    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

const char *after(const char *text, const char *start)
{
    for (; text && *start; text++, start++)
        if (*text != *start)
            return NULL;
    return text;
}

bool is_same(const char *a, const char *b)
{
    const char *rest = after(a, b);

    return rest && !*rest;
}

const char *last_name(const char *path)
{
    const char *name = path;

    while (*path)
        if (*path++ == '/')
            name = path;
    return name;
}

size_t number_at(const char *text)
{
    size_t number = 0;

    while (text && *text >= '0' && *text <= '9')
        number = 10 * number + (size_t)(*text++ - '0');
    return number;
}

const char *variable(const char *start)
{
    for (char **entry = bare_variables; *entry; entry++)
        if (after(*entry, start))
            return after(*entry, start);
    return NULL;
}

char *text_continue(struct text *text, size_t length, const char *const parts[])
{
    for (; *parts; parts++)
        for (const char *letter = *parts; *letter && length < sizeof text->letters - 1; letter++)
            text->letters[length++] = *letter;
    text->length = length;
    text->letters[length] = '\0';
    return text->letters;
}

bool read_link(const char *path, struct text *target)
{
    long length = bare_call(SYS_readlinkat, AT_FDCWD, (long)path, (long)target->letters, sizeof target->letters - 1);

    text_continue(target, length < 0 ? 0 : (size_t)length, (const char *const[]){NULL});
    return length > 0;
}
