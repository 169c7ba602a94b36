/* A file that takes the place of an earlier one only once it is complete. */
#ifndef TOOLS_PROFILE_DRAFT_H
#define TOOLS_PROFILE_DRAFT_H

#include <stdbool.h>
#include <stdio.h>

struct draft {
    const char *what; /* such as "profile" */
    const char *path;
    char *target, *temporary;
    FILE *stream;
};

/* Both say why they fail. The second follows a first that has succeeded, and also says where the file is. */
bool draft_open(struct draft *draft, const char *what, const char *path);
bool draft_close(struct draft *draft, bool is_whole);

/* A name beside the path, which the caller frees. */
char *draft_name(const char *what, const char *path);

void tell_written(const char *what, const char *path);
void tell_unwritten(const char *what, const char *path, const char *cause);

#endif
