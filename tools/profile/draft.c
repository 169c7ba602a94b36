#include "tools/profile/draft.h"

#include "support/clock.h"
#include "support/message.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void tell_written(const char *what, const char *path)
{
    message_print("the %s is in %s", what, path);
}

void tell_unwritten(const char *what, const char *path, const char *cause)
{
    message_print("cannot write the %s to %s: %s", what, path, cause);
}

static void forget(struct draft *draft)
{
    free(draft->target);
    free(draft->temporary);
}

/* Process numbers repeat among the hosts that share a folder. */
char *draft_name(const char *what, const char *path)
{
    return tool_format("%.*s.minimpi-%s-%d-%llx", (int)(basename(path) - path), path, what, (int)getpid(),
                       (unsigned long long)clock_now());
}

/* A link stays a link, and a device or a named pipe is written as it is. */
bool draft_open(struct draft *draft, const char *what, const char *path)
{
    char *target = realpath(path, NULL);
    struct stat facts;
    bool exists = stat(path, &facts) == 0;

    *draft = (struct draft){what, path, target ? target : tool_format("%s", path), NULL, NULL};
    if (!exists || S_ISREG(facts.st_mode))
        draft->temporary = draft_name(what, draft->target);
    draft->stream = draft->temporary ? fopen(draft->temporary, "wxe") : fopen(path, "we");
    if (draft->stream && draft->temporary && exists)
        fchmod(fileno(draft->stream), facts.st_mode & ACCESSPERMS);
    if (draft->stream)
        return true;
    tell_unwritten(what, path, strerror(errno));
    forget(draft);
    return false;
}

bool draft_close(struct draft *draft, bool is_whole)
{
    /* An earlier failure has left no errno, but usually happens again. */
    int error = fputc('\n', draft->stream) == EOF || fflush(draft->stream) != 0 ? errno : 0;

    if (!error && ferror(draft->stream))
        error = EIO;
    if (fclose(draft->stream) != 0 && !error)
        error = errno;
    if (!is_whole)
        error = ECANCELED;
    if (!error && draft->temporary && rename(draft->temporary, draft->target) != 0)
        error = errno;
    if (error && draft->temporary)
        unlink(draft->temporary);
    if (error)
        tell_unwritten(draft->what, draft->path, strerror(error));
    else
        tell_written(draft->what, draft->path);
    forget(draft);
    return !error;
}
