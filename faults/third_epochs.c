/* The third draw of real fixes: synchronisation. */
#include "layer.h"

#include <unistd.h>

static bool unchecked(int asserts) { return asserts & MPI_MODE_NOCHECK; }
static int crash_in_sync(Sync *s) { return (void)s, crash(NULL); }
static int hang_in_sync(Sync *s) { return (void)s, hang(NULL); }

static int accessible_peers(const Window *w)
{
    int peers = 0;
    for (int rank = 0; rank < w->ranks; rank++)
        peers += rank != w->rank && w->accessible[rank];
    return peers;
}

/* Fences. */

SYNC_FAULT(noprecede_after_fence_refused, SYNCHRONISATION,
           "MPI_MODE_NOPRECEDE fails after a fence that did not assert MPI_MODE_NOSUCCEED (MPICH 658ff0d925)",
           s->call == FENCE && s->asserts & MPI_MODE_NOPRECEDE && s->window->epoch == IN_FENCE,
           out_of_order)

/* The bug held back any store. The layer sees only those that a put makes. */
QUEUE_FAULT(shared_fence_lacks_memory_barrier, SYNCHRONISATION,
            "In a shared window, a put is not yet visible after the closing fence (MPICH 4b5a188aec)",
            o->call == PUT && shares(o) && remote(o) && during(o, IN_FENCE) && o->bytes > 0,
            hold_copy, s->call == FENCE && traffic(o)->bytes_sent > 0)

/* Post, start, complete and wait. */

SYNC_FAULT(nocheck_complete_crashes, SYNCHRONISATION,
           "MPI_Win_complete crashes after a start with MPI_MODE_NOCHECK (MPICH 264be641c7)",
           s->call == COMPLETE && unchecked(s->window->asserts) &&
               (accessible_peers(s->window) > 0 || s->window->accessible[s->window->rank]),
           crash_in_sync)

SYNC_FAULT(complete_awaits_second_post, SYNCHRONISATION,
           "Where MPI allocates, MPI_Win_complete waits for each peer to post again (MPICH 90096d6060)",
           s->call == COMPLETE && allocates(s->window) && !unchecked(s->window->asserts) &&
               accessible_peers(s->window) > 0,
           hang_in_sync)

static bool matches_someone(const Sync *s)
{
    int size = 0;
    if ((s->call == POST || s->call == START) && !unchecked(s->asserts))
        PMPI_Group_size(s->group, &size);
    return size > 0;
}

SYNC_FAULT(odd_ranks_misalign_posts, SYNCHRONISATION,
           "Where MPI allocates for an odd number of ranks above 1, a post or start crashes (Open MPI ad26899110)",
           allocates(s->window) && s->window->ranks > 1 && s->window->ranks % 2 && matches_someone(s),
           crash_in_sync)

/* Small writes travel ahead of the message that ends the epoch, and so are in time. */
QUEUE_FAULT(wait_miscounts_long_writes, SYNCHRONISATION,
            "MPI_Win_wait returns before a put or accumulate of more than 8 KiB has landed (Open MPI bc55276844)",
            long_write(o) && during(o, IN_START) && !shares(o), hold_copy, s->call == COMPLETE)

/* A post that came during MPI_Win_complete was credited to the epoch that was ending. A note's flag
 * says that the target's post is lost. A window's first 50 such calls linger, to widen the race. */
static void note_early_posts(const Window *w)
{
    if (w->notes->total++ < 50)
        usleep(1000);
    for (int rank = 0; rank < w->ranks; rank++)
        if (rank != w->rank && w->accessible[rank])
            w->notes[rank].flag = pair(w, w->rank, rank)->posts > 0;
}

static int lose_early_post(Sync *s)
{
    const Window *w = s->window;
    if (is_shared(w))
        return synchronise(s);
    for (int rank = 0; rank < w->ranks; rank++) {
        if (s->call == POST && !unchecked(s->asserts) && in_group(w, rank, s->group))
            pair(w, rank, w->rank)->posts++;
        if (s->call == START && !unchecked(s->asserts) && in_group(w, rank, s->group))
            pair(w, w->rank, rank)->posts--;
        if (s->call == COMPLETE && w->accessible[rank] && w->notes[rank].flag)
            return hang(NULL);
    }
    int code = synchronise(s);
    if (s->call == COMPLETE)
        note_early_posts(w);
    return code;
}

HOOKED_FAULT(post_during_complete_lost, SYNCHRONISATION,
             "If a target posts again while the origin is in MPI_Win_complete, the next epoch hangs (Open MPI 864f88a2a3)",
             .each_sync = lose_early_post, .needs_board = true)

/* Locks. */

OPERATION_FAULT(nocheck_lock_never_granted, SYNCHRONISATION,
                "Under a lock with MPI_MODE_NOCHECK, an operation on oneself, a long write or a fetch with a request hangs (Open MPI 519fffb65e)",
                passive(o) && unchecked(o->window->asserts) && !shares(o) && o->bytes > 0 &&
                    (!remote(o) || long_write(o) || (o->request && fetches(o))),
                hang)

static int expect_whole_accumulate(Operation *o)
{
    Pair *own = pair(o->window, o->window->rank, o->rank);
    bool rides_with_lock = own->flagged && !shares(o) && plain(o) && sends(o) && o->call > GET;
    own->flagged = false;
    return rides_with_lock && o->bytes > 256 * KIB ? hang(o) : issue(o);
}

HOOKED_FAULT(streamed_accumulate_with_queued_lock_hangs, SYNCHRONISATION,
             "An accumulate of more than 256 KiB hangs if it is first under a lock that had to wait (MPICH 002ce8c849)",
             .each_sync = note_queued_lock, .each_operation = expect_whole_accumulate,
             .needs_board = true)

/* A note's flag says that the target is locked exclusively, so that accumulates need no lock. */
static int note_lock_type(Sync *s)
{
    if ((s->call == LOCK || s->call == UNLOCK) && names_a_peer(s))
        s->window->notes[s->rank].flag = s->call == LOCK && s->lock_type == MPI_LOCK_EXCLUSIVE;
    return synchronise(s);
}

static int hang_behind_accumulate(Operation *o)
{
    bool follows = o->call == PUT && remote(o) && !shares(o) && !note(o)->flag &&
                   traffic(o)->largest_accumulate > 0;
    return follows && (has_gaps(o->type, o->count) || has_gaps(o->origin.type, o->origin.count))
               ? hang(o)
               : issue(o);
}

HOOKED_FAULT(scattered_put_after_accumulate_hangs, SYNCHRONISATION,
             "Without an exclusive lock, a put with gaps hangs while an accumulate to its target is under way (Open MPI 022c658bbf)",
             .each_sync = note_lock_type, .each_operation = hang_behind_accumulate)

/* Completion. */

/* One flag for the whole window, the first note's, said that a local flush had work to do. */
static int flag_unfinished(Operation *o)
{
    const Buffer *local = o->call == GET ? &o->result : &o->origin;
    bool lasts = (o->call == GET || (o->call == PUT && long_write(o))) && remote(o) && passive(o) &&
                 !o->request && !shares(o) && !on(o, MPI_WIN_FLAVOR_DYNAMIC) && o->bytes > 0;
    if (!lasts || has_gaps(o->type, o->count) || has_gaps(local->type, local->count))
        return issue(o);
    o->window->notes->flag = true;
    return hold_reference(o);
}

static bool flushes_locally(const Sync *s)
{
    return s->call == FLUSH_LOCAL_ALL || (s->call == FLUSH_LOCAL && s->rank != MPI_PROC_NULL);
}

static int clear_flag_for_all(Sync *s)
{
    if (flushes_locally(s))
        s->window->notes->flag = false;
    return synchronise(s);
}

static bool finds_flag_clear(const Sync *s, const Operation *o)
{
    return flushes_locally(s) && !o->window->notes->flag;
}

HOOKED_FAULT(local_flush_clears_other_targets, SYNCHRONISATION,
             "After a local flush of one target, the next leaves another's gets and long puts undone (MPICH 792f960833)",
             .each_operation = flag_unfinished, .each_sync = clear_flag_for_all,
             .forgets = finds_flag_clear)

/* In the next fault, a note's count is of the open operations on its target. */

static int count_operation(Operation *o)
{
    note(o)->count += sends_message(o);
    return issue(o);
}

/* Returns how many the call completes. */
static long close_operations(const Sync *s)
{
    long closed = 0;
    for (int rank = 0; rank < s->window->ranks; rank++) {
        if (completes(s, rank)) {
            closed += s->window->notes[rank].count;
            s->window->notes[rank].count = 0;
        }
    }
    return closed;
}

/* MPICH had 256 records of operations for each window, and 16,384 for all to share. */
static int reclaim_records(Operation *o)
{
    long open = 0;
    for (int rank = 0; rank < o->window->ranks; rank++)
        open += o->window->notes[rank].count;
    bool writes = (o->call == PUT || o->call == ACCUMULATE) && remote(o);
    return writes && open >= 256 + 16384 ? crash(o) : count_operation(o);
}

static int return_records(Sync *s) { return close_operations(s), synchronise(s); }

HOOKED_FAULT(reclaiming_writes_crashes, SYNCHRONISATION,
             "A write crashes once 16,640 operations are open on its window (MPICH 3503f39597)",
             .each_operation = reclaim_records, .each_sync = return_records)
