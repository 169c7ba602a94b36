/* Published names as files in a private directory; docs/spawning.md has the format. Functions return an error code. */
#ifndef LIB_DYNAMIC_NAME_FILE_H
#define LIB_DYNAMIC_NAME_FILE_H

#include <mpi.h>
#include <stdbool.h>

enum { NAME_KEY_MAX = 224 };

/* Spells a service name with only letters, digits and "-_%+", so that it can name nothing but a file. */
void name_file_key(const char *service, char key[NAME_KEY_MAX]);

/* Does nothing, and sets `*is_taken`, if a living process has published the key. */
int name_file_create(const char *key, const char *port, bool *is_taken);

/* Leaves `port` empty unless a living process has published the key. */
int name_file_read(const char *key, char port[MPI_MAX_PORT_NAME]);

/* Any process of the user may remove a key. */
int name_file_remove(const char *key);

/* Removes those that this process has created, and tells `removed` of each. */
void name_files_remove_own(void (*removed)(const char *key));

#endif
