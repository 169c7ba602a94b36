/* Usage: opener MODULE
 * Loads a module, which does the rest. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    if (count == 2 && dlopen(arguments[1], RTLD_NOW))
        return 0;
    fprintf(stderr, "opener: %s\n", count == 2 ? dlerror() : "name one module");
    return 1;
}
