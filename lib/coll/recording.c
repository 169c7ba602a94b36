/* Nonblocking and persistent collectives: the recorded steps of a schedule, and the request that replays them. */
#include "lib/coll/step.h"

#include "lib/core/info.h"
#include "lib/core/runtime.h"

#include <stdlib.h>

enum { BUILT_IN_STEPS = 8 };

struct recording {
    struct schedule schedule;
    void *allocation;        /* that holds this, at the alignment that the scratch needs */
    struct request *request; /* NULL in the library's own, which calls `completion` and frees itself */
    struct call call;
    struct task task;
    bool is_waiting; /* the replay has stopped at a wait, and the last transfer to end resumes it */
    coll_completion *completion;
    void *argument;
    size_t next, count, capacity;
    struct step *steps;
    struct step built_in_steps[BUILT_IN_STEPS];
};

const char *recording_call_name(const struct recording *recording)
{
    return call_name(recording->call);
}

static bool grow_steps(struct recording *recording)
{
    bool is_built_in = recording->steps == recording->built_in_steps;
    struct step *steps = reallocarray(is_built_in ? NULL : recording->steps, 2 * recording->capacity, sizeof *steps);

    if (!steps)
        return false;
    if (is_built_in)
        memcpy(steps, recording->built_in_steps, sizeof recording->built_in_steps);
    recording->steps = steps;
    recording->capacity *= 2;
    return true;
}

void recording_add(struct schedule *schedule, const struct step *step)
{
    struct recording *recording = schedule->recording;

    if (schedule->is_spoiled)
        return;
    if (recording->count == recording->capacity && !grow_steps(recording))
        schedule_fail(schedule, ERROR_NO_MEMORY());
    else
        recording->steps[recording->count++] = *step;
}

void recording_resume(struct recording *recording)
{
    if (recording->is_waiting) {
        recording->is_waiting = false;
        progress_schedule(&recording->task);
    }
}

/* A program that did not ask for MPI_THREAD_MULTIPLE does not expect its functions to run on the engine thread. */
static bool needs_application(const struct schedule *schedule, const struct step *step)
{
    return step->kind == STEP_REDUCE && !schedule->reduction.kernel && runtime.thread_level != MPI_THREAD_MULTIPLE;
}

/* Performs steps until one has to wait, and arranges to be called again. Returns whether all are done. */
static bool replay(struct recording *recording, bool is_application)
{
    struct schedule *schedule = &recording->schedule;

    for (; recording->next < recording->count; recording->next++) {
        const struct step *step = &recording->steps[recording->next];

        if (step->kind == STEP_WAIT) {
            if (schedule->transfers == 0)
                continue;
            recording->task.needs_application = false;
            recording->is_waiting = true;
            return false;
        }
        if (!is_application && needs_application(schedule, step)) {
            recording->task.needs_application = true;
            progress_schedule(&recording->task);
            return false;
        }
        step_perform(schedule, step);
    }
    return true;
}

static void recording_free(struct recording *recording, int refusal)
{
    schedule_close(&recording->schedule, refusal);
    if (recording->steps != recording->built_in_steps)
        free(recording->steps);
    free(recording->allocation);
}

static void complete(struct recording *recording)
{
    if (recording->request) {
        recording->request->error = recording->schedule.error;
        request_complete(recording->request);
    } else {
        recording->completion(recording->argument, recording->schedule.error);
        recording_free(recording, MPI_SUCCESS);
    }
}

static void run_task(struct task *task)
{
    struct recording *recording = CONTAINER_OF(task, struct recording, task);

    if (replay(recording, task->needs_application)) {
        progress_work_end();
        complete(recording);
    }
}

static void launch(struct recording *recording)
{
    recording->next = 0;
    schedule_begin_run(&recording->schedule);
    if (replay(recording, true))
        complete(recording);
    else
        progress_work_begin();
}

static int start(struct request *request)
{
    launch(request->data);
    return MPI_SUCCESS;
}

static int destroy(struct request *request)
{
    recording_free(request->data, MPI_SUCCESS);
    return MPI_SUCCESS;
}

static const struct request_class nonblocking_class = {.destroy = destroy, .forbids_free_while_active = true};
static const struct request_class persistent_class = {
    .start = start, .destroy = destroy, .forbids_free_while_active = true};

int recording_new(struct comm *comm, enum form form, struct schedule **schedule)
{
    /* aligned_alloc() would take several times as long. */
    char *allocation = malloc(sizeof(struct recording) + alignof(struct recording));

    if (!allocation)
        return ERROR_NO_MEMORY();
    struct recording *recording = (void *)(allocation + -(uintptr_t)allocation % alignof(struct recording));

    recording->allocation = allocation;
    recording->request = NULL;
    recording->call = current_call;
    task_init(&recording->task, run_task);
    recording->is_waiting = false;
    recording->count = 0;
    recording->capacity = BUILT_IN_STEPS;
    recording->steps = recording->built_in_steps;
    schedule_init(&recording->schedule, comm, form);
    recording->schedule.recording = recording;
    recording->schedule.is_recording = recording->schedule.has_listener = true;
    *schedule = &recording->schedule;
    return MPI_SUCCESS;
}

int recording_open(MPI_Comm handle, enum form form, MPI_Info info, MPI_Request *request, struct schedule **schedule)
{
    struct comm *comm;
    const struct info *hints;

    TRY(comm_find(handle, "comm", &comm));
    TRY(info_find(info, "info", &hints));
    TRY(check_pointer(request, "request"));
    *request = MPI_REQUEST_NULL;
    return recording_new(comm, form, schedule);
}

void recording_set_completion(struct schedule *schedule, coll_completion *completion, void *argument)
{
    schedule->recording->completion = completion;
    schedule->recording->argument = argument;
}

static int hand_out_request(struct recording *recording, MPI_Request *handle)
{
    bool is_persistent = recording->schedule.form == FORM_PERSISTENT;
    struct request *request =
        request_new(is_persistent ? &persistent_class : &nonblocking_class, recording->schedule.origin);

    if (!request)
        return ERROR_NO_MEMORY();
    if (is_persistent)
        request->state = REQUEST_INACTIVE;
    request->data = recording;
    recording->request = request;
    request_hand_out(request, handle);
    return MPI_SUCCESS;
}

int recording_close(struct schedule *schedule, int refusal, MPI_Request *request)
{
    struct recording *recording = schedule->recording;
    int error = refusal != MPI_SUCCESS ? refusal : schedule->error;

    schedule->is_recording = false;
    if (error == MPI_SUCCESS && request)
        error = hand_out_request(recording, request);
    if (error != MPI_SUCCESS)
        recording_free(recording, error);
    else if (schedule->form == FORM_NONBLOCKING)
        launch(recording);
    return error;
}
