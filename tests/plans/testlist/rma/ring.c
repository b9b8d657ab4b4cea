/* Each rank puts COUNT integers into the next rank's window, between two fences. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size, *memory, errors = 0, all_errors = 0;
    MPI_Win window;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int count = argc > 1 ? atoi(argv[1]) : 4;
    int *data = malloc(count * sizeof *data);
    MPI_Win_allocate(count * sizeof *data, sizeof *data, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    for (int i = 0; i < count; i++) {
        memory[i] = -1;
        data[i] = rank * count + i;
    }

    MPI_Win_fence(0, window);
    MPI_Put(data, count, MPI_INT, (rank + 1) % size, 0, count, MPI_INT, window);
    MPI_Win_fence(0, window);

    for (int i = 0; i < count; i++)
        errors += memory[i] != (rank + size - 1) % size * count + i;
    MPI_Reduce(&errors, &all_errors, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf(all_errors ? " Found %d errors\n" : " No Errors\n", all_errors);
    MPI_Win_free(&window);
    free(data);
    MPI_Finalize();
    return 0;
}
