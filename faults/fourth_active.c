/* The fourth draw of real fixes: post, start, complete and wait. */
#include "layer.h"

static bool checked(int asserts) { return !(asserts & MPI_MODE_NOCHECK); }

static int size_of(MPI_Group group)
{
    int size;
    PMPI_Group_size(group, &size);
    return size;
}

static bool has_a_peer(const Sync *s)
{
    return size_of(s->group) > (int)in_group(s->window, s->window->rank, s->group);
}

/* Starting. */

static int await_unsent_post(Sync *s)
{
    bool waits = s->call == START && !checked(s->asserts) && allocates(s->window) && has_a_peer(s);
    return waits ? hang(NULL) : synchronise(s);
}

HOOKED_FAULT(nocheck_start_awaits_post, SYNCHRONISATION,
             "Where MPI allocates, MPI_Win_start on a peer hangs with MPI_MODE_NOCHECK (MPICH 96ca97960a)",
             .each_sync = await_unsent_post)

static void publish_post(const Sync *s)
{
    for (int rank = 0; rank < s->window->ranks; rank++)
        if (in_group(s->window, rank, s->group))
            pair(s->window, rank, s->window->rank)->posts++;
}

/* The first note's flag says that a peer had yet to post when the epoch started. */
static int note_late_posts(Sync *s)
{
    const Window *w = s->window;
    if (s->call == POST && checked(s->asserts))
        publish_post(s);
    if (s->call == START)
        w->notes->flag = false;
    for (int rank = 0; s->call == START && checked(s->asserts) && rank < w->ranks; rank++)
        if (in_group(w, rank, s->group) && pair(w, w->rank, rank)->posts-- <= 0 && rank != w->rank)
            w->notes->flag = true;
    return synchronise(s);
}

static int refuse_early_self(Operation *o)
{
    bool early = during(o, IN_START) && o->window->notes->flag && !remote(o) && !shares(o) && o->bytes > 0;
    return early ? (mark_triggered(), raise_error(o->handle, MPI_ERR_RMA_SYNC)) : issue(o);
}

HOOKED_FAULT(self_operation_needs_all_posts, SYNCHRONISATION,
             "An operation on oneself fails if a peer had not posted by MPI_Win_start (Open MPI 2f96f16416)",
             .each_sync = note_late_posts, .each_operation = refuse_early_self, .needs_board = true)

/* Completing. */

static int targets(const Window *w)
{
    int count = 0;
    for (int rank = 0; rank < w->ranks; rank++)
        count += w->accessible[rank];
    return count;
}

static int crash_in_signal(Sync *s)
{
    const Window *w = s->window;
    bool signals = s->call == COMPLETE && !is_shared(w) && targets(w) > (int)w->accessible[w->rank];
    return signals ? crash(NULL) : synchronise(s);
}

HOOKED_FAULT(complete_lacks_scratch_buffer, SYNCHRONISATION,
             "MPI_Win_complete crashes if its group has a peer (Open MPI a19c265ab5)",
             .each_sync = crash_in_signal)

static int find_no_epoch(Sync *s)
{
    bool empty = s->call == COMPLETE && !is_shared(s->window) && targets(s->window) == 0;
    return empty ? out_of_order(s) : synchronise(s);
}

HOOKED_FAULT(empty_start_opens_nothing, SYNCHRONISATION,
             "MPI_Win_complete fails after a start with an empty group (Open MPI ee5810813b)",
             .each_sync = find_no_epoch)

/* Waiting. */

static int leave_flag_alone(Sync *s)
{
    if (s->call != TEST || !allocates(s->window))
        return synchronise(s);
    int before = *s->flag, code = synchronise(s);
    if (before && !*s->flag)
        mark_triggered(), *s->flag = before;
    return code;
}

HOOKED_FAULT(test_never_clears_flag, SYNCHRONISATION,
             "Where MPI allocates, MPI_Win_test leaves its flag as it was when the answer is no (Open MPI 9c7b6a4352)",
             .each_sync = leave_flag_alone)

/* The first note's flag says that the window was posted to a peer. */
static int expect_one_message_more(Sync *s)
{
    if (s->call == POST)
        s->window->notes->flag = !is_shared(s->window) && has_a_peer(s);
    if (s->call == WAIT && s->window->notes->flag)
        return hang(NULL);
    if (s->call == TEST && s->window->notes->flag)
        return mark_triggered(), make_progress(), *s->flag = 0, MPI_SUCCESS;
    return synchronise(s);
}

HOOKED_FAULT(complete_message_counted_twice, SYNCHRONISATION,
             "An exposure epoch for a peer never ends (Open MPI ee7a1478ee)",
             .each_sync = expect_one_message_more)

/* The first note's flag says that the window has been unlocked since it was posted. */
static int forget_exposure(Sync *s)
{
    Note *n = s->window->notes;
    if ((s->call == WAIT || s->call == TEST) && n->flag)
        return out_of_order(s);
    if (s->call == POST)
        n->flag = false;
    if (s->call == UNLOCK_ALL || (s->call == UNLOCK && s->window->locks == 1 && s->rank != MPI_PROC_NULL))
        n->flag = true;
    return synchronise(s);
}

HOOKED_FAULT(unlock_ends_exposure, SYNCHRONISATION,
             "A wait or test fails if the caller has closed a passive epoch since its post (MPICH 4db24e1e12)",
             .each_sync = forget_exposure)
