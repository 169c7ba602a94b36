/* Programs written for Open MPI include this for its extensions. Those that minimpi has are in mpi.h. */
#include <mpi.h>
