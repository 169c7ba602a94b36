/* What the fuzz targets share. A finding is a crash, a hang, a leak, a sanitizer's report or a failed REQUIRE. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A target defines the first, and may define the second, which runs once. Both return 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *count, char ***arguments);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* For a linker's --wrap: declares real_NAME, and starts the definition of what takes its place. */
#define WRAP(type, name, ...)                                                                                          \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                            \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                            \
    type wrap_##name(__VA_ARGS__)

/* The part of an input that has not been used yet. */
struct input {
    const uint8_t *data;
    size_t size;
};

/* Fills `bytes` with what comes next, and with zeros past the end. Returns how many came from the input. */
static inline size_t input_take(struct input *input, void *bytes, size_t size)
{
    size_t taken = size < input->size ? size : input->size;

    memset(bytes, 0, size);
    if (taken == 0)
        return 0;
    memcpy(bytes, input->data, taken);
    *input = (struct input){input->data + taken, input->size - taken};
    return taken;
}

static inline uint8_t input_byte(struct input *input)
{
    uint8_t byte;

    input_take(input, &byte, 1);
    return byte;
}

/* The rest as a string, with no room after it for a parser to read unnoticed. The caller frees it. */
static inline char *input_text(struct input *input)
{
    char *text = strndup((const char *)input->data, input->size);

    REQUIRE(text);
    *input = (struct input){input->data + input->size, 0};
    return text;
}

#endif
