/* The fourth draw of real fixes: locks, and completion. */
#include "layer.h"

#include <unistd.h>

static bool takes_lock(const Sync *s, int rank)
{
    return !(s->asserts & MPI_MODE_NOCHECK) &&
           (s->call == LOCK_ALL || (s->call == LOCK && s->rank == rank));
}

/* A window's first 50 such calls linger, to widen a race. */
static void linger(const Window *w)
{
    if (w->notes->total++ < 50)
        usleep(1000);
}

/* The state of the epoch. */

static bool opens_access(const Sync *s)
{
    return s->call == START || s->call == LOCK || s->call == LOCK_ALL;
}

/* The first note's flag says that the window's state is none that a call expects. */
static int leave_unknown_state(Sync *s)
{
    if (s->window->notes->flag && (opens_access(s) || s->call == FENCE))
        return out_of_order(s);
    if (s->call == UNLOCK_ALL)
        s->window->notes->flag = true;
    return synchronise(s);
}

static bool in_unknown_state(const Window *w) { return w->notes->flag; }

HOOKED_FAULT(unlock_all_leaves_epoch_open, SYNCHRONISATION,
             "After MPI_Win_unlock_all, opening an epoch or freeing the window fails (MPICH f695c96d9a)",
             .each_sync = leave_unknown_state, .refuses_free = in_unknown_state)

/* A lock left the state of an earlier fence in place, which the first note's flag stands for. Its
 * count says that an operation has since been taken for part of that fence's epoch. */
static int keep_fence_state(Sync *s)
{
    Note *n = s->window->notes;
    bool flushes_peer = (s->call == FLUSH || s->call == FLUSH_LOCAL) && names_a_peer(s);
    if ((n->flag && flushes_peer) || (n->count && opens_access(s)))
        return out_of_order(s);
    if (s->call == FENCE && !is_shared(s->window)) {
        n->count = 0;
        n->flag = !(s->asserts & MPI_MODE_NOSUCCEED) || (n->flag && s->asserts & MPI_MODE_NOPRECEDE);
    }
    if (s->call == START || s->call == LOCK_ALL)
        n->flag = false;
    return synchronise(s);
}

static int join_stale_fence(Operation *o)
{
    if (during(o, IN_LOCK) && o->window->notes->flag)
        o->window->notes->count = 1;
    return issue(o);
}

HOOKED_FAULT(lock_keeps_fence_state, SYNCHRONISATION,
             "Under a lock that follows an open fence, a flush fails, as does the next lock after an operation (Open MPI d3d779f6d9)",
             .each_sync = keep_fence_state, .each_operation = join_stale_fence)

/* Taking locks. */

/* The number being served was read as a signed byte. A target's own pair counts its tickets. */
static int draw_tickets(Sync *s)
{
    for (int rank = 0; rank < s->window->ranks && allocates(s->window); rank++)
        if (takes_lock(s, rank) && pair(s->window, rank, rank)->posts++ > INT8_MAX)
            return hang(NULL);
    return synchronise(s);
}

HOOKED_FAULT(lock_ticket_8_bits, SYNCHRONISATION,
             "Where MPI allocates, the 129th lock on a target hangs (Open MPI 7aece0a7fd)",
             .each_sync = draw_tickets, .needs_board = true)

/* A rank that spun on a lock in its own memory never handled the message that released it. */
static int spin_on_own_lock(Sync *s)
{
    const Window *w = s->window;
    int type = s->call == LOCK ? s->lock_type : MPI_LOCK_SHARED;
    for (int rank = 0; rank < w->ranks && !is_shared(w); rank++) {
        int held = rank == w->rank ? 0 : pair(w, rank, w->rank)->lock_type;
        if (takes_lock(s, w->rank) && held && (held == MPI_LOCK_EXCLUSIVE || type == MPI_LOCK_EXCLUSIVE))
            return hang(NULL);
        if (s->call == UNLOCK_ALL || (s->call == UNLOCK && s->rank == rank))
            pair(w, w->rank, rank)->lock_type = 0;
    }
    int code = synchronise(s);
    for (int rank = 0; rank < w->ranks && code == MPI_SUCCESS; rank++)
        if (takes_lock(s, rank))
            pair(w, w->rank, rank)->lock_type = type;
    return code;
}

/* Each atomic call held another such lock. A target's own pair counts the peers in one. */
static int spin_on_own_atomic_lock(Operation *o)
{
    if (o->call <= GET || shares(o) || o->bytes == 0)
        return issue(o);
    _Atomic int *holders = &pair(o->window, o->rank, o->rank)->key;
    if (!remote(o))
        return *holders > 0 ? hang(o) : issue(o);
    ++*holders;
    linger(o->window);
    int code = issue(o);
    --*holders;
    return code;
}

HOOKED_FAULT(own_lock_waits_without_progress, SYNCHRONISATION,
             "A lock or an atomic call on oneself hangs if it has to wait for a peer's (Open MPI 9d1994b906)",
             .each_sync = spin_on_own_lock, .each_operation = spin_on_own_atomic_lock,
             .needs_board = true)

/* Completion. */

/* A note's count is of the long puts whose data has gone ahead of their headers. */
static int send_data_first(Operation *o)
{
    note(o)->count += o->call == PUT && !o->request && long_write(o) && !shares(o);
    return issue(o);
}

/* 64 stands for the number of buffers that the target has for unexpected messages. */
static int find_no_buffer(Sync *s)
{
    for (int rank = 0; rank < s->window->ranks; rank++) {
        if (completes(s, rank) && s->window->notes[rank].count >= 64)
            return hang(NULL);
        if (completes(s, rank))
            s->window->notes[rank].count = 0;
    }
    return synchronise(s);
}

HOOKED_FAULT(many_long_puts_deadlock, SYNCHRONISATION,
             "Completing 64 or more puts of over 8 KiB to one target hangs (Open MPI 7efb724d7b)",
             .each_operation = send_data_first, .each_sync = find_no_buffer)

/* A rank pulls in a peer's long message with a read of its own, and the end of that read was taken
 * for the end of its last put or get. A pair's key says that such a message is under way: it is the
 * number of its fence epoch, or else -1. A rank's own pair counts its fences in `posts`, and a
 * note's count is of the operations held for its target. */

static int fence_number(const Window *w) { return (int)pair(w, w->rank, w->rank)->posts; }

static int hold_or_announce(Operation *o)
{
    if (!sends_message(o))
        return issue(o);
    const Buffer *local = o->call == GET ? &o->result : &o->origin;
    bool direct = o->call <= GET && !on(o, MPI_WIN_FLAVOR_DYNAMIC) && !has_gaps(o->type, o->count);
    if (direct && !o->request && !has_gaps(local->type, local->count)) {
        note(o)->count++;
        return hold_reference(o);
    }
    if (!direct && sends(o) && o->bytes > 16 * KIB)
        pair(o->window, o->window->rank, o->rank)->key = during(o, IN_FENCE) ? fence_number(o->window) : -1;
    return issue(o);
}

static int end_long_messages(Sync *s)
{
    const Window *w = s->window;
    int code = synchronise(s);
    pair(w, w->rank, w->rank)->posts += s->call == FENCE;
    for (int rank = 0; rank < w->ranks; rank++) {
        if (completes(s, rank))
            pair(w, w->rank, rank)->key = 0;
        if (s->call == WAIT || (s->call == TEST && *s->flag))
            pair(w, rank, w->rank)->key = 0;
    }
    return code;
}

static bool counts_another_read(const Sync *s, const Operation *o)
{
    const Window *w = s->window;
    if (--note(o)->count > 0)
        return false;
    linger(w);
    for (int rank = 0; rank < w->ranks; rank++) {
        int key = pair(w, rank, w->rank)->key;
        if (key == -1 || (key > 0 && key == fence_number(w))) {
            note(o)->count++;
            return true;
        }
    }
    return false;
}

HOOKED_FAULT(incoming_message_ends_wait, SYNCHRONISATION,
             "The last put or get is left undone if a peer's accumulate or scattered put of over 16 KiB is coming in (MPICH b2e3114673)",
             .each_operation = hold_or_announce, .each_sync = end_long_messages,
             .forgets = counts_another_read, .needs_board = true)
