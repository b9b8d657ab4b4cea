/* Faults modelled on fixes drawn at random from Open MPI's history. Each names the fix's commit. */
#include "layer.h"

/* Windows. */

static int crash_in_creation(const Window *w)
{
    return w->ranks > 1 && w->flavor != MPI_WIN_FLAVOR_SHARED ? crash(NULL) : MPI_SUCCESS;
}

static int leak_names(const Window *w)
{
    if (w->flavor != MPI_WIN_FLAVOR_SHARED)
        leak(16), leak(5);
    return MPI_SUCCESS;
}

static int leak_communicator(const Window *w)
{
    static _Atomic long leaked;
    if (w->flavor == MPI_WIN_FLAVOR_SHARED)
        return MPI_SUCCESS;
    leak(KIB);
    return ++leaked > UINT16_MAX ? hang(NULL) : MPI_SUCCESS;
}

HOOKED_FAULT(creation_crashes, MANAGEMENT,
             "Making a window on more than one rank crashes (Open MPI fe069c9570)",
             .before_creation = crash_in_creation)
HOOKED_FAULT(window_leaks_names, MANAGEMENT,
             "Each window leaks two small blocks (Open MPI 124208198c)",
             .before_creation = leak_names)
HOOKED_FAULT(window_leaks_communicator, MANAGEMENT,
             "Each window leaks 1 KiB, and the 65,536th hangs (Open MPI 2f5b1ca4cf)",
             .before_creation = leak_communicator)

/* Operations. */

OPERATION_FAULT(long_write_hangs, DATA,
                "A put or accumulate of more than 8 KiB hangs (Open MPI 12b52b2b2c)",
                long_write(o) && !on(o, MPI_WIN_FLAVOR_SHARED), hang)
OPERATION_FAULT(derived_after_odd_bytes_crashes, DATA,
                "A derived target type crashes after a write that is no multiple of 8 bytes (Open MPI 5df8cd75a9)",
                remote(o) && traffic(o)->bytes_sent % 8 && traffic(o)->bytes_sent < FRAGMENT &&
                    derived(o->type),
                crash)
OPERATION_FAULT(fetch_without_origin_crashes, DATA,
                "A fetch-and-op with MPI_NO_OP and a null origin crashes (Open MPI 30970bdfdf)",
                o->call == FETCH_AND_OP && o->op == MPI_NO_OP && !o->origin.address, crash)

static int add_as_integers(Operation *o)
{
    set_type(o, o->type == MPI_FLOAT ? MPI_UINT32_T : MPI_UINT64_T);
    return issue(o);
}

OPERATION_FAULT(fetch_adds_floats_as_integers, DATA,
                "A fetch-and-op adds floats and doubles as integers (Open MPI cd16792874)",
                o->call == FETCH_AND_OP && o->op == MPI_SUM &&
                    (o->type == MPI_FLOAT || o->type == MPI_DOUBLE),
                add_as_integers)

static int replace_then_fetch(Operation *o)
{
    Operation first = *o;
    first.call = ACCUMULATE;
    first.request = NULL;
    issue(&first);
    o->op = MPI_NO_OP;
    return issue(o);
}

OPERATION_FAULT(replace_overtakes_fetch, DATA,
                "A get-accumulate with MPI_REPLACE fetches the new value (Open MPI ccd615db84)",
                o->call == GET_ACCUMULATE && o->op == MPI_REPLACE && remote(o), replace_then_fetch)

OPERATION_FAULT(cas_at_end_refused, DATA,
                "A compare-and-swap fails within 8 bytes of the window's end (Open MPI 59bae1a330)",
                o->call == COMPARE_AND_SWAP && !on(o, MPI_WIN_FLAVOR_DYNAMIC) &&
                    !on(o, MPI_WIN_FLAVOR_SHARED) &&
                    o->disp * o->window->disp_units[o->rank] + 8 > o->window->sizes[o->rank],
                out_of_range)

static bool follows_another_thread(const Operation *o)
{
    pthread_t last = traffic(o)->last_atomic_thread;
    return last && !pthread_equal(last, pthread_self());
}

static int unprotected(Operation *o) { return read_modify_write(o, reduce); }

OPERATION_FAULT(threads_accumulates_conflict, THREADS,
                "An accumulate is not atomic while another thread's is under way (Open MPI 45db3637af)",
                (o->call == ACCUMULATE || o->call == GET_ACCUMULATE) && plain(o) && passive(o) &&
                    remote(o) && follows_another_thread(o),
                unprotected)

/* Completion. */

QUEUE_FAULT(unlock_forgets_scattered_get, SYNCHRONISATION,
            "An unlock does not wait for a get into a buffer with gaps (Open MPI 0d1336b4a8)",
            o->call == GET && !o->request && remote(o) && passive(o) &&
                has_gaps(o->result.type, o->result.count),
            hold_reference, s->call == UNLOCK || s->call == UNLOCK_ALL)
QUEUE_FAULT(wait_forgets_long_put, SYNCHRONISATION,
            "MPI_Win_wait returns before a put of more than 8 KiB has landed (Open MPI fdf4c3b900)",
            o->call == PUT && long_write(o) && during(o, IN_START), hold_copy, s->call == COMPLETE)

/* Keeps an operation behind the held ones, which the standard orders before it. */
static int issue_after_held(Operation *o)
{
    if (o->call > GET)
        release_held(&(Sync){.call = FLUSH, .rank = o->rank, .window = o->window});
    return issue(o);
}

static bool small_accumulate(const Operation *o)
{
    return o->call == ACCUMULATE && remote(o) && o->bytes > 0 && o->bytes < FRAGMENT;
}

static int queue_behind_large(Operation *o)
{
    if (small_accumulate(o) && passive(o) && traffic(o)->largest_accumulate > FRAGMENT)
        return hold_copy(o);
    return issue_after_held(o);
}

/* Only the program's own calls have a handle. */
static bool first_to_complete(const Sync *s, const Operation *o)
{
    return s->handle == o->handle && traffic(o)->largest_accumulate > FRAGMENT;
}

HOOKED_FAULT(accumulate_behind_large_forgotten, SYNCHRONISATION,
             "A flush or unlock leaves a small accumulate that follows a large one (Open MPI 0d703759f6)",
             .each_operation = queue_behind_large, .forgets = first_to_complete)

typedef struct Unsent {
    MPI_Request request;
    const Window *window;
    int rank;
    struct Unsent *next;
} Unsent;

static Unsent *unsent;

static int gather_small_put(Operation *o)
{
    if (o->call != PUT || !o->request || !remote(o) || !plain(o) || o->bytes > 256)
        return issue(o);
    mark_triggered();
    start_request(o->request);
    Unsent *put = malloc(sizeof *put);
    enter_layer();
    *put = (Unsent){*o->request, o->window, o->rank, unsent};
    unsent = put;
    leave_layer();
    o->request = NULL;
    return issue(o);
}

static int send_gathered_puts(Sync *s)
{
    int code = synchronise(s);
    enter_layer();
    for (Unsent **link = &unsent, *put; (put = *link);) {
        if (put->window == s->window && completes(s, put->rank)) {
            PMPI_Grequest_complete(put->request);
            *link = put->next;
            free(put);
        } else {
            link = &put->next;
        }
    }
    leave_layer();
    return code;
}

HOOKED_FAULT(small_rput_waits_for_flush, SYNCHRONISATION,
             "The request of a put of up to 256 bytes completes only at a flush (Open MPI b8ee05d352)",
             .each_operation = gather_small_put, .each_sync = send_gathered_puts)

/* Epochs. */

static int crash_in_unlock(Sync *s)
{
    bool unlocks_a_peer = s->call == UNLOCK && s->rank >= 0 && s->rank != s->window->rank;
    return unlocks_a_peer && s->window->flavor != MPI_WIN_FLAVOR_SHARED ? crash(NULL)
                                                                        : synchronise(s);
}

HOOKED_FAULT(unlock_crashes, SYNCHRONISATION, "Unlocking a peer crashes (Open MPI fad0803920)",
             .each_sync = crash_in_unlock)

/* These faults match posts with starts on the board, so that an origin can put off its wait. */

static void await_posts(const Window *w)
{
    for (int target = 0; target < w->ranks; target++) {
        Pair *own = pair(w, w->rank, target);
        while (own->flagged && own->posts == 0)
            make_progress();
        own->posts -= own->flagged;
        own->flagged = false;
    }
}

static int match_on_board(Sync *s)
{
    const Window *w = s->window;
    if (s->call == COMPLETE)
        await_posts(w);
    if ((s->call != POST && s->call != START) || s->asserts & MPI_MODE_NOCHECK)
        return synchronise(s);
    s->asserts |= MPI_MODE_NOCHECK;
    int code = synchronise(s);
    for (int rank = 0; rank < w->ranks; rank++) {
        if (s->call == POST && in_group(w, rank, s->group))
            pair(w, rank, w->rank)->posts++;
        if (s->call == START && in_group(w, rank, s->group))
            pair(w, w->rank, rank)->flagged = true;
    }
    return code;
}

static int issue_unless_early(Operation *o, bool goes_early)
{
    if (during(o, IN_START) && goes_early)
        mark_triggered();
    else if (during(o, IN_START))
        await_posts(o->window);
    return issue(o);
}

static int send_long_early(Operation *o) { return issue_unless_early(o, long_write(o)); }

HOOKED_FAULT(long_write_ignores_post, SYNCHRONISATION,
             "A write of more than 8 KiB reaches a target before it posts (Open MPI eed7b45db5)",
             .each_sync = match_on_board, .each_operation = send_long_early, .needs_board = true)

static int note_start_after_fence(Sync *s)
{
    if (s->call == START)
        s->window->starts_early = s->window->epoch == IN_FENCE;
    return match_on_board(s);
}

static int send_early_after_fence(Operation *o)
{
    return issue_unless_early(o, o->window->starts_early && remote(o));
}

HOOKED_FAULT(start_after_fence_ignores_post, SYNCHRONISATION,
             "In a start epoch that follows a fence, operations do not wait for the post (Open MPI 1ebf9fd3a4)",
             .each_sync = note_start_after_fence, .each_operation = send_early_after_fence,
             .needs_board = true)
