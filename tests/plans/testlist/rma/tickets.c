/* All ranks draw tickets from a counter on rank 0. The tickets must add up to 0 + 1 + ... */
#include <mpi.h>
#include <stdio.h>

enum { DRAWS = 10 };

int main(int argc, char **argv)
{
    int rank, size, *counter, one = 1, ticket, sum = 0, total = 0;
    MPI_Win window;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
    *counter = 0;
    MPI_Win_unlock(rank, window);
    MPI_Barrier(MPI_COMM_WORLD);

    for (int i = 0; i < DRAWS; i++) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, window);
        MPI_Win_unlock(0, window);
        sum += ticket;
    }

    MPI_Reduce(&sum, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    int drawn = size * DRAWS;
    if (rank == 0)
        puts(total == drawn * (drawn - 1) / 2 ? " No Errors" : " Found 1 errors");
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
