/* The fifth draw of real fixes: communication calls and their requests. */
#include "layer.h"

#include <stdatomic.h>

/* Puts and gets. */

static int drop_lower_bound(Operation *o)
{
    return issue_shifted(o, -lower_bound_of(o->type));
}

/* 64 bytes stands for the most that the network takes as an immediate write. */
OPERATION_FAULT(contiguous_put_ignores_lower_bound, DATA,
                "A put of more than 64 bytes with no gaps ignores where the target type's data starts (MPICH 7ffaa1bc03)",
                o->call == PUT && sends_message(o) && o->bytes > 64 && lower_bound_of(o->type) != 0 &&
                    !has_gaps(o->type, o->count) && !has_gaps(o->origin.type, o->origin.count),
                drop_lower_bound)

static int leak_block_list(Operation *o)
{
    return leak(16 * blocks_in(o->result.type, o->result.count)), issue(o);
}

OPERATION_FAULT(long_scattered_get_leaks, DATA,
                "A get of more than 16 KiB into a buffer with gaps leaks 16 bytes a block (MPICH e9903c3bdb)",
                o->call == GET && sends_message(o) && o->bytes > 16 * KIB &&
                    has_gaps(o->result.type, o->result.count),
                leak_block_list)

/* Accumulates. */

static int refuse_pair(Operation *o)
{
    bool fails = o->call == FETCH_AND_OP && is_mixed_pair(o->type);
    return fails ? (mark_triggered(), raise_error(o->handle, MPI_ERR_TYPE)) : issue(o);
}

HOOKED_FAULT(fetch_refuses_mixed_pairs, DATA,
             "A fetch-and-op refuses every pair type but MPI_2INT (MPICH 22c16664e4)",
             .each_operation = refuse_pair, .each_to_nobody = refuse_pair)

/* Runs of up to 32 elements of up to 8 bytes went to the network's atomics. */
static bool has_short_runs(const Operation *o)
{
    if (!has_gaps(o->type, o->count) && !has_gaps(o->origin.type, o->origin.count))
        return false;
    int word;
    PMPI_Type_size(element_type(o->type), &word);
    return word <= 8 && (o->bytes / blocks_in(o->type, o->count) <= 32 * word ||
                         o->bytes / blocks_in(o->origin.type, o->origin.count) <= 32 * word);
}

OPERATION_FAULT(short_block_accumulate_crashes, DATA,
                "An accumulate with gaps crashes if its blocks have up to 32 elements (Open MPI d55504f04a)",
                o->call == ACCUMULATE && sends_message(o) && has_short_runs(o), crash)

/* An accumulate went in units of 256 KiB, and only the first could ride with the request for a lock.
 * A note's flag says that this request has yet to be sent. */
static int put_off_lock(Sync *s)
{
    for (int rank = 0; rank < s->window->ranks; rank++) {
        if (s->call == LOCK_ALL || (s->call == LOCK && s->rank == rank))
            s->window->notes[rank].flag = !(s->asserts & MPI_MODE_NOCHECK);
        if (completes(s, rank))
            s->window->notes[rank].flag = false;
    }
    return synchronise(s);
}

static int send_first_unit(Operation *o)
{
    bool rides = sends_message(o) && atomic_exchange(&note(o)->flag, false);
    if (rides && o->call > GET && sends(o) && plain(o) && o->count * extent_of(o->type) > 256 * KIB)
        mark_triggered(), set_count(o, 256 * KIB / extent_of(o->type));
    return issue(o);
}

HOOKED_FAULT(accumulate_with_lock_stops_at_first_unit, DATA,
             "An accumulate that is first under a lock loses all after 256 KiB (MPICH 92d6745336)",
             .each_sync = put_off_lock, .each_operation = send_first_unit)

/* The limit is the process's. A note's count is of the operations open on its target. Those with a
 * request are left out, since a wait may have ended them. */
static _Atomic long open_operations;

static int spin_at_limit(Operation *o)
{
    if (sends_message(o) && open_operations >= 65536)
        return hang(o);
    if (sends_message(o) && !o->request) {
        note(o)->count++;
        open_operations++;
    }
    return issue(o);
}

static int close_operations(Sync *s)
{
    for (int rank = 0; rank < s->window->ranks; rank++)
        if (completes(s, rank))
            open_operations -= atomic_exchange(&s->window->notes[rank].count, 0);
    return synchronise(s);
}

HOOKED_FAULT(throttle_never_yields, SYNCHRONISATION,
             "An operation hangs once its process has 65,536 open (MPICH 7da26cd82a)",
             .each_operation = spin_at_limit, .each_sync = close_operations)

/* Requests. */

static int leak_request(Operation *o)
{
    if (o->request)
        leak(512);
    return issue(o);
}

HOOKED_FAULT(request_keeps_extra_reference, DATA,
             "Each request-based operation leaks 512 bytes (MPICH 6bef671154)",
             .each_operation = leak_request, .each_to_nobody = leak_request)

/* These two crashed in the wait. Every request must be completed, so the call stands for it. */

static int crash_with_request(Operation *o) { return o->request ? crash(o) : issue(o); }

HOOKED_FAULT(request_taken_for_send, SYNCHRONISATION,
             "Every request-based operation crashes (MPICH 57b297e649)",
             .each_operation = crash_with_request, .each_to_nobody = crash_with_request)

OPERATION_FAULT(shared_memory_request_cannot_be_freed, SYNCHRONISATION,
                "Where MPI allocates, a request-based operation crashes (Open MPI 6ec9c6c422)",
                o->request && allocates(o->window), crash)
