#include "support/greeting.h"

#include "support/compiler.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>

static const struct greeting blank = {.magic = "minimpi", .version = WIRE_VERSION};

const char *verdict_text(uint32_t verdict)
{
    static const char *const texts[] = {
        [VERDICT_WELCOME] = "what answers there does not know the secret",
        [VERDICT_WRONG_KEY] = "the secret is wrong",
        [VERDICT_OTHER_USER] = "it belongs to another user",
        [VERDICT_NOT_UNDERSTOOD] = "it does not understand this version of minimpi",
        [VERDICT_SAME_HOST] = "it takes no TCP connection from its own host",
        [VERDICT_UNEXPECTED] = "the process there expects no call from this one",
        [VERDICT_CROSSED] = "it has another connection to this process",
    };

    return texts[verdict < COUNT_OF(texts) ? verdict : VERDICT_NOT_UNDERSTOOD];
}

enum heard greeting_receive(int socket, struct hearing *hearing)
{
    struct greeting *greeting = &hearing->greeting;
    ssize_t count = recv(socket, (char *)greeting + hearing->size, sizeof *greeting - hearing->size, MSG_DONTWAIT);

    if (count <= 0)
        return count < 0 && (errno == EAGAIN || errno == EINTR) ? HEARD_PART : HEARD_END;
    hearing->size += (size_t)count;
    if (memcmp(greeting->magic, blank.magic, MIN(hearing->size, sizeof blank.magic)) != 0)
        return HEARD_GARBAGE;
    if (hearing->size >= offsetof(struct greeting, verdict) && greeting->version != WIRE_VERSION)
        return HEARD_OTHER_VERSION;
    if (hearing->size < sizeof *greeting)
        return HEARD_PART;
    hearing->size = 0;
    return HEARD_ALL;
}

bool greeting_send(int socket, enum verdict verdict, const struct challenge *challenge, uint64_t proof)
{
    struct greeting greeting = blank;

    greeting.verdict = verdict;
    greeting.proof = proof;
    if (challenge)
        greeting.challenge = *challenge;
    return send(socket, &greeting, sizeof greeting, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof greeting;
}

bool challenge_make(struct challenge *challenge)
{
    return getrandom(challenge, sizeof *challenge, 0) == sizeof *challenge;
}

uint64_t greeting_proof(const unsigned char key[SIPHASH_KEY_SIZE], uint64_t subject, enum prover prover,
                        const struct challenge *of_listener, const struct challenge *of_dialler)
{
    const uint64_t words[] = {
        prover, subject, of_listener->words[0], of_listener->words[1], of_dialler->words[0], of_dialler->words[1]};

    return siphash(key, words, sizeof words);
}
