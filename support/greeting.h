/* How a listener and a dialler show each other that they have the key, without sending it. Three greetings pass:
 *
 *   listener: a random challenge
 *   dialler:  a challenge of its own, and its proof, which is a keyed digest of both
 *   listener: its verdict, and its proof if that is a welcome
 *
 * A listener that turns a connection away sooner says why in place of the challenge. */
#ifndef SUPPORT_GREETING_H
#define SUPPORT_GREETING_H

#include "support/siphash.h"

#include <stdbool.h>

enum { WIRE_VERSION = 2 }; /* of greetings, and of all between jobs: messages, contact addresses and frames */

enum verdict {
    VERDICT_WELCOME,
    VERDICT_WRONG_KEY,
    VERDICT_OTHER_USER,
    VERDICT_NOT_UNDERSTOOD,
    VERDICT_SAME_HOST,
    VERDICT_UNEXPECTED,
    VERDICT_CROSSED, /* another connection between the two is to be used */
};

/* Why a dial has failed that ended with this verdict. */
const char *verdict_text(uint32_t verdict);

struct challenge {
    uint64_t words[2];
};

struct greeting {
    char magic[8];
    uint32_t version; /* every version starts with these two members */
    uint32_t verdict;
    struct challenge challenge;
    uint64_t proof;
};

/* A greeting on its way in. It starts as zeros. */
struct hearing {
    struct greeting greeting;
    size_t size;
};

enum heard { HEARD_PART, HEARD_ALL, HEARD_END, HEARD_GARBAGE, HEARD_OTHER_VERSION };

/* Never reads past the greeting. After HEARD_ALL it starts on the next. */
enum heard greeting_receive(int socket, struct hearing *hearing);

/* `challenge` may be NULL. A socket always has room for greetings, so they never wait. False with errno on failure. */
bool greeting_send(int socket, enum verdict verdict, const struct challenge *challenge, uint64_t proof);

/* False with errno on failure. */
bool challenge_make(struct challenge *challenge);

enum prover { PROVER_LISTENER, PROVER_DIALLER };

/* `subject` stands for whatever else the two must agree on. */
uint64_t greeting_proof(const unsigned char key[SIPHASH_KEY_SIZE], uint64_t subject, enum prover prover,
                        const struct challenge *of_listener, const struct challenge *of_dialler);

#endif
