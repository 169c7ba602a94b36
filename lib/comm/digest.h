/* Digests: 64 bits that stand for a sequence of values, and are the same in every process. Start one with any number
 * that tells its purpose from the others. */
#ifndef LIB_COMM_DIGEST_H
#define LIB_COMM_DIGEST_H

#include "progress/peer.h"

static inline uint64_t digest_number(uint64_t digest, uint64_t number)
{
    digest = (digest ^ digest >> 32) * UINT64_C(0xD6E8FEB86659FD93) + number + 1;
    digest = (digest ^ digest >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 32;
}

static inline uint64_t digest_string(uint64_t digest, const char *string)
{
    while (*string)
        digest = digest_number(digest, (unsigned char)*string++);
    return digest_number(digest, 0);
}

static inline uint64_t digest_peer(uint64_t digest, const struct peer *peer)
{
    struct minimpi_name name = peer_name(peer);

    return digest_number(digest_number(digest, name.job), name.rank);
}

/* Never 0. */
static inline uint32_t fingerprint_of(const int values[], size_t count)
{
    uint64_t digest = count;

    for (size_t i = 0; i < count; i++)
        digest = digest_number(digest, (uint32_t)values[i]);
    return (uint32_t)digest | 1;
}

#endif
