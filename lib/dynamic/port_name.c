#include "lib/dynamic/port_name.h"

#include "lib/core/text.h"
#include "support/greeting.h"
#include "support/internet.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>

#define PREFIX "minimpi"

enum { SHOWN_MAX = 40 }; /* characters of a bad name; the secret starts later */

void port_name_format(const struct listener_address *address, char name[MPI_MAX_PORT_NAME])
{
    char *end = name + MPI_MAX_PORT_NAME, interface[IP_TEXT_MAX];

    name += snprintf(name, (size_t)(end - name), PREFIX "%d", WIRE_VERSION);
    for (uint32_t i = 0; i < address->interface_count; i++) {
        ip_format(address->interfaces[i], interface);
        name += snprintf(name, (size_t)(end - name), "+%s", interface);
    }
    name += snprintf(name, (size_t)(end - name), "-%" PRIu32 "-%016" PRIx64 "-%016" PRIx64 "-", address->tcp_port,
                     address->host, address->token);
    for (size_t i = 0; i < sizeof address->key; i++)
        name += snprintf(name, (size_t)(end - name), "%02x", address->key[i]);
}

/* These advance `*text` over what they take. */

static bool take_number(const char **text, size_t base, size_t fewest_digits, size_t most_digits, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    size_t count = 0;

    *number = 0;
    for (const char *digit; count < most_digits && (digit = memchr(digits, **text, base)); count++, ++*text)
        *number = *number * base + (uint64_t)(digit - digits);
    return count >= fewest_digits;
}

static bool take_interfaces(const char **text, struct listener_address *address)
{
    while (address->interface_count < LISTENER_INTERFACES_MAX && take_word(text, "+")) {
        char interface[IP_TEXT_MAX];
        size_t length = MIN(strcspn(*text, "+-"), sizeof interface - 1);

        text_copy(interface, *text, length);
        *text += length;
        if (!ip_parse(interface, address->interfaces[address->interface_count++]))
            return false;
    }
    return true;
}

static bool take_address(const char **text, struct listener_address *address)
{
    uint64_t number;

    *address = (struct listener_address){0};
    if (!take_interfaces(text, address) || !take_word(text, "-") || !take_number(text, 10, 1, 5, &number) ||
        number > UINT16_MAX)
        return false;
    address->tcp_port = (uint32_t)number;
    if (!take_word(text, "-") || !take_number(text, 16, 16, 16, &address->host) || !take_word(text, "-") ||
        !take_number(text, 16, 16, 16, &address->token) || !take_word(text, "-"))
        return false;
    for (size_t i = 0; i < sizeof address->key; i++) {
        if (!take_number(text, 16, 2, 2, &number))
            return false;
        address->key[i] = (unsigned char)number;
    }
    return true;
}

int port_name_parse(const char *name, struct listener_address *address)
{
    if (!name)
        return ERROR(MPI_ERR_PORT, "port_name is NULL");

    size_t length = text_trim(&name);
    const char *rest = name, *problem = "does not come from minimpi's MPI_Open_port";
    uint64_t version;

    if (length == 0)
        return ERROR(MPI_ERR_PORT, "port_name is empty");
    if (take_word(&rest, PREFIX) && take_number(&rest, 10, 1, 9, &version)) {
        if (version == WIRE_VERSION && take_address(&rest, address) && rest == name + length)
            return MPI_SUCCESS;
        problem = version == WIRE_VERSION ? "is damaged or cut short"
                                          : "is of another wire version; use the same minimpi on both sides";
    }
    return ERROR(MPI_ERR_PORT, "port_name is \"%.*s%s\", which %s", (int)MIN(length, SHOWN_MAX), name,
                 length > SHOWN_MAX ? "..." : "", problem);
}
