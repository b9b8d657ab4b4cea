/* Goes wrong in the way that its argument names, to test how a plan reports it. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(argv[1], "killed") && rank == 1)
        raise(SIGKILL);
    if (!strcmp(argv[1], "hang"))
        sleep(60);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0 && strcmp(argv[1], "silent"))
        puts(strcmp(argv[1], "wrong") ? " No Errors" : " Found 3 errors");
    MPI_Finalize();
    return 0;
}
