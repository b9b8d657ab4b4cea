/* Loaded in front of MPICH, to test the harness: a window's name says how to go wrong. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int damaged;

int MPI_Win_set_name(int win, const char *name)
{
    int (*real)(int, const char *) = dlsym(RTLD_NEXT, "PMPI_Win_set_name");
    if (!strcmp(name, "crash")) raise(SIGSEGV);
    if (!strcmp(name, "exit")) exit(0);
    if (!strcmp(name, "error")) return real(win, NULL);
    if (!strcmp(name, "hang")) {
        char path[64];
        snprintf(path, sizeof path, "/dev/shm/fencepost-test-%d", getpid());
        mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR | O_CREAT, 0600), 0);
        FILE *pids = fopen("hanging", "a");
        fprintf(pids, "%d\n", getpid());
        fclose(pids);
        for (;;) pause();
    }
    int wrong = damaged || !strcmp(name, "wrong") || !strcmp(name, "damage");
    damaged |= !strcmp(name, "damage") || !strcmp(name, "silent");
    return real(win, wrong ? "<&\033[2J" : name);
}
