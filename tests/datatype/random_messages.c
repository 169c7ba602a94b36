/* Messages around a ring between unrelated random layouts. Most end inside the receiver's last item. */
#include "tests/datatype/model.h"

static bool overlaps(const struct region *region, const struct model *model)
{
    char **addresses = region_addresses(region, model), *is_used = allocate(region->size);
    bool found = false;

    for (MPI_Aint i = 0; i < region->count * model->size && !found; i++)
        found = is_used[addresses[i] - region->memory]++;
    free(is_used);
    free(addresses);
    return found;
}

/* A type that can receive `size` bytes, and a region for it. */
static struct model random_receiver(struct generator *generator, MPI_Aint size, struct region *region)
{
    for (;;) {
        struct model model = random_model(generator);

        if (model.size && labs(model.extent) < 16 * model.size) {
            *region = region_create(&model, (int)(size / model.size) + 1, 9);
            if (!overlaps(region, &model))
                return model;
            free(region->memory);
        }
        model_free(&model);
    }
}

static void exchange(uint64_t seed, int rank, int size)
{
    struct generator generator = {.state = seed, .uses_only_shorts = true};
    struct model sender = random_model(&generator);
    int count = random_item_count(&generator, &sender, seed % 8 ? 10000 : 400000), elements;
    MPI_Aint bytes = count * sender.size;
    struct region source = region_create(&sender, count, seed), target;
    struct model receiver = random_receiver(&generator, bytes, &target);
    struct region expected = region_create(&receiver, target.count, 9);
    char **from = region_addresses(&source, &sender), **to = region_addresses(&expected, &receiver);
    MPI_Request request;
    MPI_Status status;

    for (MPI_Aint i = 0; i < bytes; i++)
        *to[i] = *from[i];
    MPI_Isend(source.buffer, count, sender.type, (rank + 1) % size, 0, MPI_COMM_WORLD, &request);
    model_free(&sender);
    if (seed % 2)
        MPI_Probe((rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(target.buffer, target.count, receiver.type, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_THAT(memcmp(target.memory, expected.memory, target.size) == 0, "seed %d", (int)seed);
    MPI_Get_elements(&status, receiver.type, &elements);
    CHECK_EQUAL(elements, bytes / (MPI_Aint)sizeof(short));
    model_free(&receiver);
    free(from);
    free(to);
    free(source.memory);
    free(target.memory);
    free(expected.memory);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (uint64_t seed = 1; seed <= 300; seed++)
        exchange(seed, rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD));
    MPI_Finalize();
    return 0;
}
