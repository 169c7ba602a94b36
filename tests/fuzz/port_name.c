/* Port names. One that is accepted can be written out again, and then means the same. */
#include "lib/dynamic/port_name.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_text(&(struct input){data, size}), name[MPI_MAX_PORT_NAME];
    struct listener_address address, again;

    if (port_name_parse(text, &address) == MPI_SUCCESS) {
        port_name_format(&address, name);
        REQUIRE(strspn(name, "abcdefimnp0123456789+-.:") == strlen(name));
        REQUIRE(port_name_parse(name, &again) == MPI_SUCCESS && memcmp(&address, &again, sizeof address) == 0);
    }
    free(text);
    return 0;
}
