/* Element counts and external32 follow the type map of random nested types. */
#include "tests/datatype/model.h"

static void check_elements(struct generator *generator, const struct model *model)
{
    int elements = between(generator, 0, 3 * model->count), bytes = 0, count;
    MPI_Status status;

    for (int i = 0; i < elements; i++)
        bytes += model->entries[i % model->count].size;
    MPI_Status_set_elements(&status, model->type, elements);
    MPI_Get_elements(&status, MPI_BYTE, &count);
    CHECK_EQUAL(count, bytes);
    MPI_Get_elements(&status, model->type, &count);
    CHECK_EQUAL(count, elements);

    bool has_char_next = model->count && model->entries[elements % model->count].size == 1;

    MPI_Status_set_elements(&status, MPI_BYTE, bytes + 1);
    MPI_Get_elements(&status, model->type, &count);
    CHECK_EQUAL(count, has_char_next ? elements + 1 : MPI_UNDEFINED);
}

/* The model's elements keep their sizes in external32, and only change their byte order. */
static void check_external(const struct model *model, int count)
{
    struct region source = region_create(model, count, 1), target = region_create(model, count, 0);
    char **from = region_addresses(&source, model), **to = region_addresses(&target, model);
    MPI_Aint size, position = 0, start = 0;

    MPI_Pack_external_size("external32", count, model->type, &size);
    CHECK_EQUAL(size, count * model->size);

    char *external = allocate((size_t)size);

    MPI_Pack_external("external32", source.buffer, count, model->type, external, size, &position);
    CHECK_EQUAL(position, size);
    position = 0;
    MPI_Unpack_external("external32", external, size, &position, target.buffer, count, model->type);
    CHECK_EQUAL(position, size);
    for (int i = 0; i < count * model->count; i++) {
        int width = model->entries[i % model->count].size;

        for (int byte = 0; byte < width; byte++) {
            int place = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? width - 1 - byte : byte;

            CHECK_EQUAL(external[start + place], *from[start + byte]);
            CHECK_EQUAL(*to[start + byte], *from[start + byte]);
        }
        start += width;
    }
    free(external);
    free(from);
    free(to);
    free(source.memory);
    free(target.memory);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (uint64_t seed = 1; seed <= 1000; seed++) {
        struct generator generator = {.state = seed};
        struct model model = random_model(&generator);

        check_elements(&generator, &model);
        check_external(&model, random_item_count(&generator, &model, 5000));
        model_free(&model);
    }
    MPI_Finalize();
    return 0;
}
