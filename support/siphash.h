/* SipHash-2-4, by Aumasson and Bernstein: a digest that only those who have the key can compute. */
#ifndef SUPPORT_SIPHASH_H
#define SUPPORT_SIPHASH_H

#include <stddef.h>
#include <stdint.h>

enum { SIPHASH_KEY_SIZE = 16 };

uint64_t siphash(const unsigned char key[SIPHASH_KEY_SIZE], const void *data, size_t size);

#endif
