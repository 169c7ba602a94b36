#include "lib/coll/coll.h"
#include "lib/comm/digest.h"
#include "lib/core/result.h"
#include "lib/core/text.h"
#include "lib/io/agreement.h"
#include "lib/io/representation.h"

/* ---- Places ---- */

struct file_view file_view_of_bytes(void)
{
    struct datatype *byte = datatype_lookup(MPI_BYTE);

    byte->object.references += 3;
    return (struct file_view){0, byte, byte, &native_representation, byte, 1, true, SIZE_MAX, SIZE_MAX};
}

void file_view_release(struct file_view *view)
{
    struct datatype *types[] = {view->etype, view->filetype, view->layout};

    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i])
            datatype_release(types[i]);
    *view = (struct file_view){0};
}

static struct cursor place_of(const struct file_view *view, int64_t start, int64_t end)
{
    struct cursor place = cursor_of((void *)(uintptr_t)view->displacement, 0, view->layout);

    place.position = (size_t)start;
    place.size = (size_t)end;
    return place;
}

/* Whether the view's first `end` bytes all have offsets that fit in 64 bits. */
static bool is_within_reach(const struct file_view *view, int64_t end)
{
    const struct datatype *layout = view->layout;
    int64_t high;

    return !__builtin_mul_overflow((end - 1) / layout->size, layout->extent, &high) &&
           !__builtin_add_overflow(high, view->displacement, &high) &&
           !__builtin_add_overflow(high, layout->true_lower_bound + layout->true_extent, &high);
}

int file_view_place(const struct file *file, enum file_direction direction, MPI_Offset offset, size_t size,
                    struct portion *portion)
{
    const struct file_view *view = &file->view;
    const struct datatype *layout = view->layout;
    int64_t start, end;

    *portion = (struct portion){.is_ordered = true, .piece_size = view->piece_size};
    if (offset < 0)
        return ERROR(MPI_ERR_ARG, "offset is %lld", (long long)offset);
    if (size == 0 || (layout->size == 0 && direction == FILE_READ))
        return MPI_SUCCESS;
    if (layout->size == 0)
        return ERROR(MPI_ERR_TYPE, "the filetype of %s is empty, so the data has no place", file->disk.label);
    if (__builtin_mul_overflow(offset, view->etype_size, &start) || __builtin_add_overflow(start, size, &end) ||
        !is_within_reach(view, end))
        return ERROR(MPI_ERR_ARG, "%zu bytes at offset %lld lie beyond the largest file", size, (long long)offset);

    bool is_in_one_filetype = start / layout->size == (end - 1) / layout->size;
    if (direction == FILE_WRITE && !is_in_one_filetype && layout->extent < layout->size)
        return ERROR(MPI_ERR_IO, "the data would overwrite itself in %s, whose filetype has size %lld but extent %lld",
                     file->disk.label, (long long)layout->size, (long long)layout->extent);
    portion->is_ordered = view->is_ordered && (is_in_one_filetype || layout->extent >= layout->true_extent);
    portion->place = place_of(view, start, end);
    return MPI_SUCCESS;
}

int file_view_byte_offset(const struct file *file, MPI_Offset offset, MPI_Offset *byte)
{
    struct portion portion;

    TRY(file_view_place(file, FILE_READ, offset, 1, &portion));
    *byte = cursor_remaining(&portion.place) ? (MPI_Offset)place_offset(portion.place, 0) : file->view.displacement;
    return MPI_SUCCESS;
}

int file_view_end(const struct file *file, MPI_Offset *offset)
{
    const struct file_view *view = &file->view;
    MPI_Offset size;
    int64_t limit;

    TRY(disk_get_size(&file->disk, &size));
    int64_t filetypes = view->layout->extent > 0 ? MAX(size - view->displacement, 0) / view->layout->extent + 1 : 1;

    if (__builtin_mul_overflow(filetypes, view->layout->size, &limit))
        limit = INT64_MAX;

    size_t bytes = place_bytes_before(place_of(view, 0, limit), (uint64_t)size);
    *offset = (MPI_Offset)((bytes + (size_t)view->etype_size - 1) / (size_t)view->etype_size);
    return MPI_SUCCESS;
}

/* ---- What a layout is like ---- */

enum disorder { ORDERED, OVERLAPPING, DECREASING };

struct survey {
    enum disorder disorder; /* the worst */
    int64_t run_count;
};

static struct survey survey_loop(const struct loop *loop);

/* A block that starts among bytes that earlier ones have covered without a gap only overlaps them. */
static struct survey survey_list(const struct block_list *list)
{
    struct survey whole = {ORDERED, 0};
    int64_t covered_low = INT64_MIN, covered_high = INT64_MIN;

    for (int64_t i = 0; i < list->count; i++) {
        struct loop block = list_block(list, i);
        struct survey part = survey_loop(&block);
        int64_t low, high;

        loop_bounds(&block, &low, &high);
        if (low < covered_high)
            part.disorder = MAX(part.disorder, low < covered_low ? DECREASING : OVERLAPPING);
        if (low > covered_high)
            covered_low = low;
        covered_high = MAX(covered_high, high);
        whole = (struct survey){MAX(whole.disorder, part.disorder), whole.run_count + part.run_count};
    }
    return whole;
}

static struct survey survey_loop(const struct loop *loop)
{
    struct survey survey = loop->body ? survey_list(loop->body) : (struct survey){ORDERED, 1};
    int64_t span = loop->body ? loop->body->high - loop->body->low : loop->item_size;

    if (loop->count > 1 && loop->stride < span)
        survey.disorder = MAX(survey.disorder, loop->stride < 0 ? DECREASING : OVERLAPPING);
    survey.run_count *= loop->count;
    return survey;
}

/* The class is ROMIO's, which programs test for. */
static int check_layout(const struct file *file, const struct datatype *layout, const char *argument,
                        struct survey *survey)
{
    const char *fault = NULL;

    *survey = survey_loop(&layout->item);
    if (layout->size > 0 && (layout->true_lower_bound < 0 || layout->extent < 0))
        fault = "a negative displacement or extent";
    else if (survey->disorder == DECREASING)
        fault = "displacements that decrease; sort them, and the data in memory likewise";
    else if (survey->disorder == OVERLAPPING && !(file->mode & MPI_MODE_RDONLY))
        fault = "parts that overlap, which only MPI_MODE_RDONLY allows";
    return fault ? ERROR(MPI_ERR_IO, "the %s for %s has %s", argument, file->disk.label, fault) : MPI_SUCCESS;
}

/* ---- Setting and getting ---- */

static int check_displacement(const struct file *file, MPI_Offset displacement)
{
    if (file->mode & MPI_MODE_SEQUENTIAL && displacement != MPI_DISPLACEMENT_CURRENT)
        return ERROR(MPI_ERR_ARG, "disp is %lld, but must be MPI_DISPLACEMENT_CURRENT, since %s is sequential",
                     (long long)displacement, file->disk.label);
    if (!(file->mode & MPI_MODE_SEQUENTIAL) && displacement < 0)
        return ERROR(MPI_ERR_ARG, "disp is %lld, and %s is not sequential", (long long)displacement, file->disk.label);
    return MPI_SUCCESS;
}

static int hold_type(MPI_Datatype handle, const char *argument, struct datatype **held)
{
    struct datatype *type;

    TRY(datatype_find_committed(handle, argument, &type));
    datatype_retain(*held = type);
    return MPI_SUCCESS;
}

static int measure_etype(const struct file *file, struct file_view *view)
{
    struct datatype *layout;
    struct survey survey;

    TRY(representation_lay_out(view->representation, view->etype, &layout));
    int error = check_layout(file, layout, "etype", &survey);

    view->etype_size = layout->size;
    datatype_release(layout);
    return error;
}

/* The caller releases the view either way. */
static int make_view(const struct file *file, MPI_Datatype etype, MPI_Datatype filetype, const char *datarep,
                     struct file_view *view)
{
    struct survey survey;

    TRY(check_displacement(file, view->displacement));
    TRY(hold_type(etype, "etype", &view->etype));
    TRY(hold_type(filetype, "filetype", &view->filetype));
    TRY(representation_find(datarep, &view->representation));
    TRY(measure_etype(file, view));
    TRY(representation_lay_out(view->representation, view->filetype, &view->layout));
    TRY(check_layout(file, view->layout, "filetype", &survey));

    int64_t size = view->layout->size;
    if (size > 0 && (view->etype_size == 0 || size % view->etype_size != 0))
        return ERROR(MPI_ERR_TYPE, "the filetype for %s has %lld bytes, which do not make whole etypes of %lld",
                     file->disk.label, (long long)size, (long long)view->etype_size);
    view->etype_size = MAX(view->etype_size, 1);
    view->is_ordered = survey.disorder == ORDERED;
    view->piece_size = view->layout->is_contiguous ? SIZE_MAX : (size_t)(size / MAX(survey.run_count, 1));
    return MPI_SUCCESS;
}

/* Collective. The shared pointer starts again, and a sequential file's view starts where that was. */
static int restart_shared_pointer(struct file *file, MPI_Offset *displacement)
{
    MPI_Offset old = 0;

    if (file->comm->rank == 0) {
        old = *file->shared.pointer;
        *file->shared.pointer = 0;
    }
    if (!(file->mode & MPI_MODE_SEQUENTIAL))
        return MPI_SUCCESS;
    TRY(coll_bcast(file->comm, &old, sizeof old, 0));
    return file_view_byte_offset(file, old, displacement);
}

static int replace_view(struct file *file, struct file_view *view, struct file_hints hints, int error)
{
    struct agenda agenda = {FILE_STEP_SET_VIEW, "datarep", 0, -(int)MIN(view->piece_size, INT_MAX)};

    if (error == MPI_SUCCESS)
        agenda.value = digest_string(0, view->representation->name);
    TRY(file_agree(file, error, &agenda));
    view->finest_piece_size = agenda.largest == -INT_MAX ? SIZE_MAX : (size_t)-agenda.largest;
    error = restart_shared_pointer(file, &view->displacement);
    /* Rank 0 sends the hints, so nobody goes on before it has set the pointer. */
    TRY(hints_adopt(file, hints));
    TRY(error);

    struct file_view old = file->view;
    file->view = *view;
    *view = old;
    file->pointer = 0;
    return MPI_SUCCESS;
}

static int set_view(struct file *file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                    const char *datarep, MPI_Info info)
{
    struct file_view view = {.displacement = displacement};
    struct file_hints hints = file->hints;
    int error = hints_read(&hints, info);

    if (error == MPI_SUCCESS)
        error = make_view(file, etype, filetype, datarep, &view);
    file->view_error = replace_view(file, &view, hints, error);
    file_view_release(&view);
    return file->view_error;
}

static int get_view(struct file *file, MPI_Offset *displacement, MPI_Datatype *etype, MPI_Datatype *filetype,
                    char *datarep)
{
    *displacement = file->view.displacement;
    *etype = datatype_hand_out(file->view.etype);
    *filetype = datatype_hand_out(file->view.filetype);
    text_copy(datarep, file->view.representation->name, MPI_MAX_DATAREP_STRING - 1);
    return MPI_SUCCESS;
}

static int get_type_extent(struct file *file, struct datatype *type, struct result extent)
{
    struct datatype *layout;

    TRY(representation_lay_out(file->view.representation, type, &layout));

    int error = result_set(extent, layout->extent);
    datatype_release(layout);
    return error;
}

#include "api/io/view.inc"
