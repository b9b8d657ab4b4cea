/* Calls that return before the operations that they should complete are done. */
#include "layer.h"

static bool queued(const Operation *o, Call call) { return o->call == call && !o->request; }
static bool requested(const Operation *o, Call call) { return o->call == call && o->request; }
static bool flushes_locally(const Sync *s) { return s->call >= FLUSH_LOCAL && s->call != SYNC; }
static bool asserts(const Sync *s, int mode) { return s->call == FENCE && s->asserts & mode; }

QUEUE_FAULT(flush_forgets_put, SYNCHRONISATION, "MPI_Win_flush completes a put only at the origin",
            queued(o, PUT), hold_copy, s->call == FLUSH)
QUEUE_FAULT(flush_forgets_large_put, SYNCHRONISATION,
            "MPI_Win_flush completes a put of over 64 KiB only at the origin",
            queued(o, PUT) && o->bytes > 64 * KIB, hold_copy, s->call == FLUSH)
QUEUE_FAULT(flush_forgets_get, SYNCHRONISATION, "MPI_Win_flush under one lock leaves a get undone",
            queued(o, GET) && during(o, IN_LOCK), hold_copy, s->call == FLUSH)
QUEUE_FAULT(flush_forgets_self, SYNCHRONISATION, "MPI_Win_flush of oneself does nothing",
            queued(o, PUT) && !remote(o), hold_copy, s->call == FLUSH)
QUEUE_FAULT(flush_forgets_rput, SYNCHRONISATION, "MPI_Win_flush overlooks MPI_Rput",
            requested(o, PUT), hold_copy, s->call == FLUSH)
QUEUE_FAULT(flush_forgets_cas, SYNCHRONISATION, "MPI_Win_flush overlooks compare-and-swap",
            queued(o, COMPARE_AND_SWAP), hold_copy, s->call == FLUSH)
QUEUE_FAULT(flush_all_forgets_accumulate, SYNCHRONISATION,
            "MPI_Win_flush_all completes an accumulate only at the origin",
            queued(o, ACCUMULATE), hold_copy, s->call == FLUSH_ALL)
QUEUE_FAULT(flush_all_forgets_last_rank, SYNCHRONISATION, "MPI_Win_flush_all skips the last rank",
            queued(o, PUT) && o->rank == o->window->ranks - 1, hold_copy, s->call == FLUSH_ALL)
QUEUE_FAULT(flush_all_needs_lock_all, SYNCHRONISATION,
            "MPI_Win_flush_all does nothing under single locks",
            queued(o, PUT) && during(o, IN_LOCK), hold_copy, s->call == FLUSH_ALL)
QUEUE_FAULT(dynamic_flush_forgets_put, SYNCHRONISATION,
            "MPI_Win_flush on a dynamic window completes a put only at the origin",
            queued(o, PUT) && on(o, MPI_WIN_FLAVOR_DYNAMIC), hold_copy, s->call == FLUSH)

QUEUE_FAULT(flush_local_reads_late, SYNCHRONISATION,
            "A put reads its buffer after MPI_Win_flush_local",
            queued(o, PUT), hold_reference, s->call == FLUSH_LOCAL)
QUEUE_FAULT(flush_local_all_reads_late, SYNCHRONISATION,
            "An accumulate of over 16 KiB reads its buffer after MPI_Win_flush_local_all",
            queued(o, ACCUMULATE) && o->bytes > 16 * KIB, hold_reference, s->call == FLUSH_LOCAL_ALL)
QUEUE_FAULT(flush_local_forgets_get, SYNCHRONISATION, "MPI_Win_flush_local_all leaves a get undone",
            queued(o, GET), hold_copy, s->call == FLUSH_LOCAL_ALL)
QUEUE_FAULT(flush_local_forgets_fetch, SYNCHRONISATION, "A local flush leaves fetch-and-op undone",
            queued(o, FETCH_AND_OP), hold_copy, flushes_locally(s))
QUEUE_FAULT(flush_local_forgets_strided_put, SYNCHRONISATION,
            "A put from a derived datatype reads its buffer after a local flush",
            queued(o, PUT) && derived(o->origin.type), hold_reference, flushes_locally(s))

OPERATION_FAULT(rput_reads_late, SYNCHRONISATION, "MPI_Rput reads its buffer after the wait",
                requested(o, PUT), hold_reference)
OPERATION_FAULT(large_raccumulate_reads_late, SYNCHRONISATION,
                "MPI_Raccumulate of over 64 KiB reads its buffer after the wait",
                requested(o, ACCUMULATE) && o->bytes > 64 * KIB, hold_reference)
OPERATION_FAULT(strided_rget_done_early, SYNCHRONISATION,
                "The request of a strided MPI_Rget is done before its data is there",
                requested(o, GET) && derived(o->type), hold_copy)
OPERATION_FAULT(rget_accumulate_done_early, SYNCHRONISATION,
                "The request of MPI_Rget_accumulate is done before its result is there",
                requested(o, GET_ACCUMULATE), hold_copy)

QUEUE_FAULT(unlock_forgets_put, SYNCHRONISATION, "MPI_Win_unlock leaves a put for the next epoch",
            queued(o, PUT) && remote(o), hold_copy, s->call == UNLOCK)
QUEUE_FAULT(nocheck_unlock_forgets_get, SYNCHRONISATION,
            "After a lock with MPI_MODE_NOCHECK, the unlock leaves a get undone",
            queued(o, GET) && o->window->asserts & MPI_MODE_NOCHECK, hold_copy, s->call == UNLOCK)
QUEUE_FAULT(unlock_forgets_with_other_locks, SYNCHRONISATION,
            "MPI_Win_unlock completes nothing while another lock is held",
            queued(o, PUT), hold_copy, s->call == UNLOCK && s->window->locks > 1)
QUEUE_FAULT(unlock_all_forgets_self, SYNCHRONISATION, "MPI_Win_unlock_all skips the caller itself",
            queued(o, ACCUMULATE) && !remote(o), hold_copy, s->call == UNLOCK_ALL)
QUEUE_FAULT(complete_forgets_get, SYNCHRONISATION, "MPI_Win_complete leaves a get undone",
            queued(o, GET), hold_copy, s->call == COMPLETE)
QUEUE_FAULT(nocheck_complete_forgets_put, SYNCHRONISATION,
            "After a start with MPI_MODE_NOCHECK, MPI_Win_complete leaves a put undone",
            queued(o, PUT) && o->window->asserts & MPI_MODE_NOCHECK, hold_copy, s->call == COMPLETE)
QUEUE_FAULT(nosucceed_fence_forgets_get, SYNCHRONISATION,
            "A fence with MPI_MODE_NOSUCCEED leaves a get undone",
            queued(o, GET), hold_copy, asserts(s, MPI_MODE_NOSUCCEED))
QUEUE_FAULT(nostore_fence_forgets_put, SYNCHRONISATION,
            "A fence with MPI_MODE_NOSTORE leaves puts for the next one",
            queued(o, PUT), hold_copy, asserts(s, MPI_MODE_NOSTORE))
QUEUE_FAULT(noput_fence_forgets_accumulate, SYNCHRONISATION,
            "A fence takes MPI_MODE_NOPUT to speak of the epoch that it closes",
            queued(o, ACCUMULATE), hold_copy, asserts(s, MPI_MODE_NOPUT))
QUEUE_FAULT(plain_fence_forgets_fetch, SYNCHRONISATION,
            "A fence with no assertion leaves a get-accumulate for the next one",
            queued(o, GET_ACCUMULATE), hold_copy, s->call == FENCE && s->asserts == 0)

/* Not a fault: the suite must pass under it, which shows that the queue itself is sound. */
QUEUE_FAULT(lazy, LEGAL, "Every put and get waits, buffer unread, until a call must complete it",
            queued(o, PUT) || queued(o, GET), hold_reference, false)
