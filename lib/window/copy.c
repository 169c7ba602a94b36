#include "lib/window/copy.h"

#include "progress/path.h"

struct outcome {
    struct minimpi_completion completion;
    bool is_known;
    int error;
};

size_t copy_cut(struct cut *cut, const struct view *view, struct cursor local, struct cursor remote, size_t size,
                bool write)
{
    struct iovec runs[MINIMPI_COPY_PIECES];
    struct minimpi_copy *copy = &cut->copy;
    struct cursor start = remote;

    *copy = (struct minimpi_copy){.write = write, .local = cut->pieces, .remote = cut->spans};
    copy->remote_count = cursor_runs(&remote, runs, MINIMPI_COPY_PIECES, &size);

    size_t remote_size = size;
    copy->local_count = cursor_runs(&local, cut->pieces, MINIMPI_COPY_PIECES, &size);
    if (size < remote_size)
        copy->remote_count = cursor_runs(&start, runs, MINIMPI_COPY_PIECES, &size);
    for (size_t i = 0; i < copy->remote_count; i++)
        cut->spans[i] = (struct minimpi_span){(uintptr_t)runs[i].iov_base - view->node.range.start, runs[i].iov_len};
    return size;
}

enum minimpi_result copy_start(struct peer *peer, const struct minimpi_remote *remote, struct minimpi_copy *copy,
                               struct minimpi_completion *completion)
{
    enum minimpi_result result;

    copy->completion = completion;
    while ((result = peer->transport->memory->copy(peer->endpoint, remote, copy)) == MINIMPI_RETRY)
        progress_test();
    return result;
}

static void finish(struct minimpi_completion *completion, int error)
{
    struct outcome *outcome = CONTAINER_OF(completion, struct outcome, completion);

    outcome->is_known = true;
    outcome->error = error;
}

static bool is_known(void *outcome)
{
    return ((struct outcome *)outcome)->is_known;
}

static bool await(struct outcome *outcome, enum minimpi_result result)
{
    if (result == MINIMPI_POSTED)
        progress_wait(is_known, outcome);
    return result != MINIMPI_FAILED && !outcome->error;
}

bool copy_run(struct peer *peer, const struct minimpi_remote *remote, struct minimpi_copy copy)
{
    struct outcome outcome = {.completion = {finish}};

    return await(&outcome, copy_start(peer, remote, &copy, &outcome.completion));
}

bool update_run(void *endpoint, const struct minimpi_remote *remote, struct minimpi_update update)
{
    struct outcome outcome = {.completion = {finish}};
    enum minimpi_result result;

    update.completion = &outcome.completion;
    while ((result = paths.network.transport->memory->update(endpoint, remote, &update)) == MINIMPI_RETRY)
        progress_test();
    return await(&outcome, result);
}
