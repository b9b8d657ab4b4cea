// when opendir
#include <dirent.h>
// when mallinfo2
#include <malloc.h>
// when pthread_t
#include <pthread.h>
// when int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t INT64_MIN
#include <stdint.h>
// when puts
#include <stdio.h>
// when malloc
#include <stdlib.h>
// when memcpy memmove strcmp strcpy strlen
#include <string.h>
// when clock
#include <time.h>
// when _WIN32
#ifndef _WIN32
// when alarm
#include <unistd.h>
// when _WIN32
#endif
// when STOP

#define STOP(status, ...) (fprintf(stderr, __VA_ARGS__), MPI_Abort(MPI_COMM_WORLD, status))
// when WRONG
#define WRONG(format, ...) \
    STOP(1, "WRONG on rank %d, line %d: " format "\n", rank, __LINE__, __VA_ARGS__)
// when mix

/* Random numbers: SplitMix64. */
static uint64_t mix(uint64_t seed, uint64_t index)
{
    uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}
// when top_bits

/* Never 0. */
static uint64_t top_bits(uint64_t r, int bits)
{
    return r >> (64 - bits) ? r >> (64 - bits) : 1;
}
// when checksum

/* FNV-1a. `padding` has a bit for each byte of an element that does not count. */
static unsigned long long checksum(const void *data, size_t len, size_t extent, uint32_t padding)
{
    uint64_t sum = 0xCBF29CE484222325u;
    for (size_t i = 0; i < len; i++)
        if (!(padding >> i % extent & 1))
            sum = (sum ^ ((const unsigned char *)data)[i]) * 0x100000001B3u;
    return sum;
}
// when pause_for

static void pause_for(int microseconds)
{
    clock_t start = clock();
    while (clock() - start < microseconds * 1e-6 * CLOCKS_PER_SEC)
        continue;
}
// when same_words

/* Whether two lists, with commas, have the same words. */
static int same_words(const char *found, const char *wanted)
{
    char copy[256];
    for (char *word = strtok(strcpy(copy, wanted), ","); word; word = strtok(NULL, ","))
        if (!strstr(found, word))
            return 0;
    return strlen(found) == strlen(wanted);
}
// when on_error

static int handler_calls, handler_code;
static MPI_Win handler_win;

static void on_error(MPI_Win *win, int *code, ...)
{
    handler_calls++;
    handler_win = *win;
    handler_code = *code;
}
// when on_delete

struct deletions { int count; void *last; };

static int on_delete(MPI_Win win, int keyval, void *value, void *state)
{
    struct deletions *log = state;

    (void)win, (void)keyval;
    log->count++;
    log->last = value;
    return MPI_SUCCESS;
}
// when heap_in_use

static long heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
// when open_descriptors

static long open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    long count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}
// when mapped_regions

static long mapped_regions(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    long count = 0;
    for (int c = getc(maps); c != EOF; c = getc(maps))
        count += c == '\n';
    fclose(maps);
    return count;
}
// when growth

/* In each turn. A pool grows once, and a leak in both stretches between the notes. */
static long growth(const long notes[3], int turns)
{
    long first = notes[1] - notes[0], second = notes[2] - notes[1];
    return ((first < second ? first : second) + turns / 2) / turns;
}
// when mutex

/* Each rank has cells from parts[rank] on. In a cell, a rank goes by its number plus 1. */
struct mutex { MPI_Win win; int home, me, stride; const MPI_Aint *parts; };

/* A flush to oneself need not serve other ranks. A probe that is repeated must. */
static void complete_at(struct mutex m, int owner)
{
    int found;
    MPI_Win_flush(owner, m.win);
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}
// when update_cell

static int32_t update_cell(struct mutex m, int owner, int cell, MPI_Op op, int32_t value)
{
    int32_t old;
    MPI_Fetch_and_op(&value, &old, MPI_INT32_T, owner, m.parts[owner] + cell * m.stride, op, m.win);
    complete_at(m, owner);
    return old;
}
// when swap_cell

static int32_t swap_cell(struct mutex m, int owner, int cell, int32_t expected, int32_t value)
{
    int32_t old;
    MPI_Aint at = m.parts[owner] + cell * m.stride;
    MPI_Compare_and_swap(&value, &expected, &old, MPI_INT32_T, owner, at, m.win);
    complete_at(m, owner);
    return old;
}
// when enter_swap

static void enter_swap(struct mutex m)
{
    while (swap_cell(m, m.home, 0, 0, m.me + 1) != 0)
        continue;
}

static void leave_swap(struct mutex m) { swap_cell(m, m.home, 0, m.me + 1, 0); }
// when enter_ticket

static void enter_ticket(struct mutex m)
{
    int32_t ticket = update_cell(m, m.home, 0, MPI_SUM, 1);
    while (update_cell(m, m.home, 1, MPI_NO_OP, 0) != ticket)
        continue;
}

static void leave_ticket(struct mutex m) { update_cell(m, m.home, 1, MPI_SUM, 1); }
// when enter_peterson

static void enter_peterson(struct mutex m)
{
    update_cell(m, m.home, m.me, MPI_REPLACE, 1);
    update_cell(m, m.home, 2, MPI_REPLACE, 1 - m.me);
    while (update_cell(m, m.home, 1 - m.me, MPI_NO_OP, 0) == 1)
        if (update_cell(m, m.home, 2, MPI_NO_OP, 0) == m.me)
            return;
}

static void leave_peterson(struct mutex m) { update_cell(m, m.home, m.me, MPI_REPLACE, 0); }
// when enter_queue

static void enter_queue(struct mutex m)
{
    int32_t last = 0, found;
    update_cell(m, m.me, 1, MPI_REPLACE, 0);
    update_cell(m, m.me, 2, MPI_REPLACE, 1);
    while ((found = swap_cell(m, m.home, 0, last, m.me + 1)) != last)
        last = found;
    if (last != 0)
        update_cell(m, last - 1, 1, MPI_REPLACE, m.me + 1);
    while (last != 0 && update_cell(m, m.me, 2, MPI_NO_OP, 0) != 0)
        continue;
}

static void leave_queue(struct mutex m)
{
    int32_t next = 0;
    if (swap_cell(m, m.home, 0, m.me + 1, 0) == m.me + 1)
        return;
    while (next == 0)
        next = update_cell(m, m.me, 1, MPI_NO_OP, 0);
    update_cell(m, next - 1, 2, MPI_REPLACE, 0);
}
// when enter_list

/* An element has two cells: a pointer to the next, and whether its owner has left. */
static void enter_list(struct mutex m, int element, int ranks)
{
    int32_t owner = m.home, tail = 0, next;
    while ((next = swap_cell(m, owner, tail, 0, element * ranks + m.me)) != 0)
        owner = next % ranks, tail = next / ranks;
    while (tail != 0 && update_cell(m, owner, tail + 1, MPI_NO_OP, 0) == 0)
        continue;
}

static void leave_list(struct mutex m, int element)
{
    update_cell(m, m.me, element + 1, MPI_REPLACE, 1);
}
