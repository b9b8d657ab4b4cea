#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <unistd.h>
#endif

static int rank;

// when WRONG
#define WRONG(format, ...) \
    (printf("WRONG on rank %d, line %d: " format "\n", rank, __LINE__, __VA_ARGS__), \
     fflush(stdout), MPI_Abort(MPI_COMM_WORLD, 1))

// when CHECK(
#define CHECK(value, condition) \
    if (!((long long)(value) condition)) \
        WRONG("%s is %lld, expected %s", #value, (long long)(value), #condition)

// when CHECK_TEXT(
#define CHECK_TEXT(text, wanted) \
    if (strcmp(text, wanted)) WRONG("%s is \"%s\", expected \"%s\"", #text, text, wanted)

// when SET(
#define SET(T, at, ...) do { T v[] = {__VA_ARGS__}; memcpy(at, v, sizeof v); } while (0)

// when EXPECT(
#define EXPECT(T, at, ...) do { \
    T v[] = {__VA_ARGS__}, x; \
    for (int i = 0; i < (int)(sizeof v / sizeof x); i++) \
        if (memcpy(&x, (at) + i * sizeof x, sizeof x), x != v[i]) \
            WRONG("element %d is %.20Lg, expected %.20Lg", i, (long double)x, (long double)v[i]); \
} while (0)

// when EXPECT_PAIRS(
#define EXPECT_PAIRS(T, at, ...) do { \
    T v[] = {__VA_ARGS__}, x; \
    for (int i = 0; i < (int)(sizeof v / sizeof x); i++) \
        if (memcpy(&x, (at) + i * sizeof x, sizeof x), x.a != v[i].a || x.b != v[i].b) \
            WRONG("element %d is (%.20Lg, %.20Lg), expected (%.20Lg, %.20Lg)", i, \
                  (long double)x.a, (long double)x.b, (long double)v[i].a, (long double)v[i].b); \
} while (0)

// when FILL(
/* Long arrays get values from a seed: `value` makes each from the random number r. */
#define FILL(T, at, count, stride, seed, part, value) \
    for (size_t i = 0; i < count; i++) { \
        uint64_t r = mix(seed, 2 * (i % 4099) + part); \
        T x = (T)(value); \
        memcpy((at) + i * stride, &x, sizeof x); \
    }
#define TOP(r, bits) ((r) >> (64 - bits) ? (r) >> (64 - bits) : 1)

static uint64_t mix(uint64_t seed, uint64_t index)
{
    uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

// when checksum(
/* FNV-1a. `padding` has a bit for each byte of an element that does not count. */
static long long checksum(const char *at, size_t len, size_t extent, uint32_t padding)
{
    uint64_t sum = 0xCBF29CE484222325u;
    for (size_t i = 0; i < len; i++)
        if (!(padding >> i % extent & 1)) sum = (sum ^ (unsigned char)at[i]) * 0x100000001B3u;
    return (long long)(sum >> 1);
}

// when pause_for(
#include <time.h>

static void pause_for(double seconds)
{
    for (clock_t start = clock(); clock() - start < seconds * CLOCKS_PER_SEC;) {}
}

// when in_threads(
#include <pthread.h>

typedef void *(*thread_body)(void *);

static void in_threads(int count, thread_body *bodies)
{
    pthread_t threads[16];
    for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, bodies[i], NULL);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

// when group_of(
static MPI_Group group_of(MPI_Win win, int count, int *ranks)
{
    MPI_Group all, some;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, count, ranks, &some);
    MPI_Group_free(&all);
    return some;
}

// when info_of(
static MPI_Info info_of(const char **pairs)
{
    MPI_Info info;
    MPI_Info_create(&info);
    for (; *pairs; pairs += 2) MPI_Info_set(info, pairs[0], pairs[1]);
    return info;
}

// when part_of(
static char *part_of(MPI_Win win, int peer)
{
    MPI_Aint size;
    int unit;
    char *base;
    MPI_Win_shared_query(win, peer, &size, &unit, &base);
    return base;
}

// when same_words(
/* Whether two lists, with commas, have the same words. */
static int same_words(const char *found, const char *wanted)
{
    char copy[256];
    for (char *word = strtok(strcpy(copy, wanted), ","); word; word = strtok(NULL, ","))
        if (!strstr(found, word)) return 0;
    return strlen(found) == strlen(wanted);
}

// when on_error
static int handler_calls, handler_code;
static MPI_Win handler_win;

static void on_error(MPI_Win *win, int *code, ...)
{
    handler_calls++, handler_win = *win, handler_code = *code;
}

// when on_delete
/* How often it ran, and a sum over the keys and values that it got. */
static long long deletions;
static uint64_t deleted;

static int on_delete(MPI_Win win, int keyval, void *value, void *key)
{
    deletions++, deleted += 1000 * (uint64_t)(uintptr_t)value + (uintptr_t)key;
    return (void)win, (void)keyval, MPI_SUCCESS;
}

// when cannot_run(
static void cannot_run(const char *why)
{
    printf("CANNOT RUN: %s\n", why);
    fflush(stdout);
    MPI_Abort(MPI_COMM_WORLD, 77);
}

