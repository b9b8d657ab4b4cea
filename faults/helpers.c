/* What faults of several kinds share: questions about datatypes, and common effects. */
#include "layer.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

int combiner(MPI_Datatype type)
{
    int integers, addresses, types, kind;
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &kind);
    return kind;
}

MPI_Aint extent_of(MPI_Datatype type)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    return extent;
}

/* Where the first byte of data lies. */
MPI_Aint lower_bound_of(MPI_Datatype type)
{
    MPI_Aint lower, extent;
    PMPI_Type_get_true_extent(type, &lower, &extent);
    return lower;
}

/* Follows each constructor's first type down to a predefined one, and counts the levels. */
static MPI_Datatype descend(MPI_Datatype type, int *levels)
{
    int integer_count, address_count, type_count, kind;
    PMPI_Type_get_envelope(type, &integer_count, &address_count, &type_count, &kind);
    if (kind == MPI_COMBINER_NAMED || type_count == 0)
        return type;
    int integers[integer_count + 1];
    MPI_Aint addresses[address_count + 1];
    MPI_Datatype types[type_count];
    PMPI_Type_get_contents(type, integer_count, address_count, type_count, integers, addresses,
                           types);
    ++*levels;
    MPI_Datatype element = descend(types[0], levels);
    for (int i = 0; i < type_count; i++)
        if (derived(types[i]))
            PMPI_Type_free(&types[i]);
    return element;
}

MPI_Datatype element_type(MPI_Datatype type) { return descend(type, &(int){0}); }

int nesting(MPI_Datatype type)
{
    int levels = 0;
    descend(type, &levels);
    return levels;
}

/* How many bytes lie from the first byte of data to the last, and where the first is. */
static MPI_Aint span_of(MPI_Datatype type, MPI_Count count, MPI_Aint *lower)
{
    MPI_Aint span, to_last = (count - 1) * extent_of(type);
    PMPI_Type_get_true_extent(type, lower, &span);
    *lower += to_last < 0 ? to_last : 0;
    return span + labs(to_last);
}

static MPI_Count bytes_in(MPI_Datatype type, MPI_Count count)
{
    MPI_Count size;
    PMPI_Type_size_x(type, &size);
    return size * count;
}

bool has_gaps(MPI_Datatype type, MPI_Count count)
{
    return count > 0 && bytes_in(type, count) > 0 &&
           span_of(type, count, &(MPI_Aint){0}) > bytes_in(type, count);
}

/* Counts the runs of adjacent bytes. Data that spans more than 256 MiB counts as two. */
long blocks_in(MPI_Datatype type, MPI_Count count)
{
    if (!has_gaps(type, count))
        return 1;
    MPI_Aint lower, span = span_of(type, count, &lower);
    if (span > 256 * MIB)
        return 2;
    int bytes = (int)bytes_in(type, count);
    char *ones = memset(malloc(bytes), 1, bytes), *map = calloc(1, span + 1);
    PMPI_Unpack(ones, bytes, &(int){0}, map - lower, (int)count, type, MPI_COMM_SELF);
    long blocks = 0;
    for (MPI_Aint i = 0; i < span; i++)
        blocks += map[i] && !map[i + 1];
    free(ones);
    free(map);
    return blocks;
}

bool has_hint(const Window *window, const char *key, const char *value)
{
    char found[64];
    int present = 0;
    if (window->hints != MPI_INFO_NULL)
        PMPI_Info_get(window->hints, key, sizeof found - 1, found, &present);
    return present && strcmp(found, value) == 0;
}

typedef struct Scratch {
    struct Scratch *next;
    long double aligned[];
} Scratch;

/* Zeros that last as long as the window, and so outlive any operation on it. */
void *scratch(Window *window, size_t bytes)
{
    Scratch *block = calloc(1, sizeof *block + bytes);
    enter_layer();
    block->next = window->scratch;
    window->scratch = block;
    leave_layer();
    return block->aligned;
}

void free_scratch(Window *window)
{
    while (window->scratch) {
        Scratch *block = window->scratch;
        window->scratch = block->next;
        free(block);
    }
}

/* An address that stands for the origin buffer as it is now. */
void *copy_of_origin(const Operation *o)
{
    if (o->origin.count == 0)
        return o->origin.address;
    MPI_Aint lower, span = span_of(o->origin.type, o->origin.count, &lower);
    /* The spare bytes cover the padding after the last of a pair type. */
    char *copy = scratch(o->window, span + sizeof(long double));
    memcpy(copy, (char *)o->origin.address + lower, span);
    return copy - lower;
}

void set_count(Operation *o, MPI_Count count)
{
    o->count = o->origin.count = o->result.count = count;
}

void set_type(Operation *o, MPI_Datatype type) { o->type = o->origin.type = o->result.type = type; }

static int empty_status(void *state, MPI_Status *status)
{
    (void)state;
    PMPI_Status_set_cancelled(status, 0);
    return PMPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int nothing_to_free(void *state) { return (void)state, MPI_SUCCESS; }
static int nothing_to_cancel(void *state, int done) { return (void)state, (void)done, MPI_SUCCESS; }

/* A request that stays open until MPI_Grequest_complete. */
void start_request(MPI_Request *request)
{
    PMPI_Grequest_start(empty_status, nothing_to_free, nothing_to_cancel, NULL, request);
}

/* Reaches the target this many bytes further on. */
int issue_shifted(Operation *o, MPI_Aint bytes)
{
    MPI_Datatype shifted;
    PMPI_Type_create_hindexed(1, &(int){(int)o->count}, &bytes, o->type, &shifted);
    PMPI_Type_commit(&shifted);
    o->type = shifted;
    o->count = 1;
    int code = issue(o);
    PMPI_Type_free(&shifted);
    return code;
}

/* Reports success and moves nothing. */
int drop(Operation *o)
{
    if (!o->request)
        return MPI_SUCCESS;
    start_request(o->request);
    return PMPI_Grequest_complete(*o->request);
}

bool is_mixed_pair(MPI_Datatype type)
{
    return type == MPI_FLOAT_INT || type == MPI_DOUBLE_INT || type == MPI_LONG_INT ||
           type == MPI_SHORT_INT || type == MPI_LONG_DOUBLE_INT;
}

bool threaded(void)
{
    int level;
    PMPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

int refuse(Operation *o) { return raise_error(o->handle, MPI_ERR_OTHER); }
int out_of_range(Operation *o) { return raise_error(o->handle, MPI_ERR_RMA_RANGE); }
int out_of_order(Sync *s) { return mark_triggered(), raise_error(s->handle, MPI_ERR_RMA_SYNC); }

/* The operation may be null for these two. */
int crash(Operation *o) { return (void)o, mark_triggered(), raise(SIGSEGV); }

int hang(Operation *o)
{
    (void)o;
    mark_triggered();
    for (;;)
        pause();
    return MPI_ERR_INTERN;
}

void leak(size_t bytes)
{
    static void *volatile lost;
    mark_triggered();
    lost = malloc(bytes);
    memset(lost, 1, bytes);
}

int lose_last_element(Operation *o)
{
    set_count(o, o->count - 1);
    return issue(o);
}

/* What the operation should do to these values of the target. */
void reduce(const Operation *o, void *values)
{
    if (o->call == COMPARE_AND_SWAP) {
        if (memcmp(values, o->compare, o->bytes) == 0)
            memcpy(values, o->origin.address, o->bytes);
    } else if (o->op == MPI_REPLACE) {
        memcpy(values, o->origin.address, o->count * extent_of(o->type));
    } else if (o->op != MPI_NO_OP) {
        PMPI_Reduce_local(o->origin.address, values, (int)o->count, o->type, o->op);
    }
}

void reduce_slowly(const Operation *o, void *values)
{
    sched_yield();
    reduce(o, values);
}

/* Does a plain accumulate call of a passive epoch with a get and a put, so not atomically. */
int read_modify_write(Operation *o, void (*combine)(const Operation *, void *values))
{
    int count = (int)o->count;
    size_t span = count * extent_of(o->type);
    void *values = calloc(2, span), *before = (char *)values + span;
    PMPI_Win_flush(o->rank, o->handle);
    PMPI_Get(values, count, o->type, o->rank, o->disp, count, o->type, o->handle);
    PMPI_Win_flush(o->rank, o->handle);
    memcpy(before, values, span);
    combine(o, values);
    if (memcmp(before, values, span) != 0) {
        PMPI_Put(values, count, o->type, o->rank, o->disp, count, o->type, o->handle);
        PMPI_Win_flush(o->rank, o->handle);
    }
    if (fetches(o))
        memcpy(o->result.address, before, span);
    free(values);
    return drop(o);
}

/* A program that has only sessions has no MPI_COMM_WORLD. */
void make_progress(void)
{
    int has_world;
    PMPI_Initialized(&has_world);
    if (has_world)
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
}
