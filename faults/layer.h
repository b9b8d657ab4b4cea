/* A layer over the MPI profiling interface that makes a healthy MPI commit one fault.
 *
 * FENCEPOST_FAULT names the fault. When it first changes a call, the layer creates the file that
 * FENCEPOST_FAULT_MARK names. With no fault named, every call reaches the MPI as it was made. */
#ifndef FENCEPOST_LAYER_H
#define FENCEPOST_LAYER_H

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(hidden)

#define KIB 1024
#define MIB (1024 * 1024)

/* Open MPI gathers small operations in fragments of this size, and sends larger ones apart. */
#define FRAGMENT (8 * KIB)

typedef enum { NO_EPOCH, IN_FENCE, IN_START, IN_LOCK, IN_LOCK_ALL } Epoch;

typedef enum { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP } Call;

/* What this rank has issued to one target since the last call that completed it. */
typedef struct {
    MPI_Count bytes_sent, largest_accumulate;
    bool slow; /* some of it needs a reply, or is too large to be sent at once */
    Call last_call;
    pthread_t last_atomic_thread;
} Traffic;

/* What the chosen fault remembers about one target, as it sees fit. It starts as zeros. */
typedef struct {
    _Atomic long count, total;
    _Atomic bool flag;
} Note;

typedef struct Window {
    MPI_Win handle;
    MPI_Comm comm; /* a duplicate, made only for faults in synchronisation calls */
    MPI_Comm parent; /* as given, so only to compare: the program may have freed it */
    int flavor, rank, ranks;
    int world_rank;
    const void *base; /* as given to MPI_Win_create */
    MPI_Aint size, disp_unit;
    MPI_Aint *sizes, *disp_units; /* by rank */
    MPI_Info hints;
    int older_windows; /* how many were alive when it was made */
    int attached;      /* regions, at present */
    const void *last_attached, *last_detached;
    bool named, has_attributes;

    Epoch epoch;
    int asserts;      /* of the call that opened the epoch */
    int locks;        /* how many targets are locked */
    bool *accessible; /* by rank */
    long epochs;      /* opened so far */
    long operations;  /* issued in this epoch */
    bool fenced;      /* the last fence did not assert MPI_MODE_NOSUCCEED */
    Traffic *traffic; /* by rank */
    Note *notes;      /* by rank */
    void *state;      /* for the chosen fault's own use */
    struct Pair *board;
    struct Held *held, *last_held; /* the second only saves a search */
    struct Scratch *scratch;
    bool owes_wait, fakes_fence, starts_early;
    struct Window *next;
} Window;

typedef struct {
    void *address;
    MPI_Count count;
    MPI_Datatype type;
} Buffer;

/* Any communication call. */
typedef struct {
    Call call;
    Buffer origin, result;
    const void *compare;
    int rank;
    MPI_Aint disp;
    MPI_Count count;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Win handle;
    MPI_Request *request; /* null unless request-based */
    bool large;           /* the _c form */
    Window *window;
    MPI_Count bytes;
} Operation;

typedef enum {
    FENCE, POST, START, COMPLETE, WAIT, TEST, LOCK, UNLOCK, LOCK_ALL, UNLOCK_ALL,
    FLUSH, FLUSH_ALL, FLUSH_LOCAL, FLUSH_LOCAL_ALL, SYNC
} SyncCall;

/* Any synchronisation call. */
typedef struct {
    SyncCall call;
    int rank, lock_type, asserts;
    MPI_Group group;
    int *flag;
    MPI_Win handle;
    Window *window;
} Sync;

typedef struct {
    _Atomic MPI_Aint start, end;
} Region;

#define REGIONS 64

/* What one origin has done at one target. Every rank can read it. */
typedef struct Pair {
    _Atomic int lock_type; /* 0 unless held */
    _Atomic long posts;    /* by the target, and not yet matched */
    bool flagged; /* for the chosen fault's own use */
    _Atomic int key; /* likewise */
    Region regions[REGIONS]; /* likewise */
} Pair;

typedef struct {
    const char *name;
    bool (*selects)(const Operation *);
    int (*perform)(Operation *);
    bool (*forgets)(const Sync *, const Operation *);
    bool (*selects_sync)(const Sync *);
    int (*perform_sync)(Sync *);
    /* See HOOKED_FAULT. */
    int (*each_operation)(Operation *);
    int (*each_sync)(Sync *);
    int (*each_to_nobody)(Operation *); /* the target is MPI_PROC_NULL */
    int (*each_set_info)(Window *, MPI_Info);
    int (*before_creation)(const Window *);
    void (*after_creation)(Window *, void **base); /* `base` is null unless MPI allocates */
    void (*after_failed_creation)(const Window *);
    void *(*choose_base)(const Window *); /* in place of the one given to MPI_Win_create */
    MPI_Info (*choose_hints)(const Window *); /* in place of those given at creation */
    bool (*refuses_attach)(const Window *);
    void (*before_attach)(const Window *, MPI_Aint base, MPI_Aint size);
    int (*before_detach)(const Window *, MPI_Aint base);
    void (*after_get_info)(const Window *, MPI_Info);
    bool (*refuses_free)(const Window *);
    void (*before_free)(const Window *);
    void (*after_query)(const Window *, int rank, MPI_Aint *size, void **base);
    void (*before_wait)(int count, const MPI_Request *); /* or a test, of any requests */
    bool needs_board;
} Fault;

/* Fencepost reads the name, kind and description of each fault from these macros' first three
 * arguments. The kinds are listed in src/faults/catalog.rs. */
#define DEFINE_FAULT(id, ...)                                                                      \
    static const Fault id = {.name = #id, __VA_ARGS__};                                            \
    __attribute__((constructor)) static void offer_##id(void) { offer(&id); }

/* A fault that a wrapper commits itself, where `fires(&id)`. */
#define FAULT(id, kind, description) DEFINE_FAULT(id, .perform = NULL)

/* `effect` takes the place of each operation `o` for which `condition` holds. */
#define OPERATION_FAULT(id, kind, description, condition, effect)                                  \
    static bool selects_##id(const Operation *o) { return condition; }                             \
    DEFINE_FAULT(id, .selects = selects_##id, .perform = effect)

/* `effect` takes the place of each synchronisation call `s` for which `condition` holds. */
#define SYNC_FAULT(id, kind, description, condition, effect)                                       \
    static bool selects_##id(const Sync *s) { return condition; }                                  \
    DEFINE_FAULT(id, .selects_sync = selects_##id, .perform_sync = effect)

/* `holder` queues each operation `o` for which `condition` holds, which is legal. The fault is
 * that a call `s` for which `forgotten` holds leaves it in the queue. */
#define QUEUE_FAULT(id, kind, description, condition, holder, forgotten)                           \
    static bool selects_##id(const Operation *o) { return condition; }                             \
    static bool forgets_##id(const Sync *s, const Operation *o)                                    \
    {                                                                                              \
        (void)s, (void)o;                                                                          \
        return forgotten;                                                                          \
    }                                                                                              \
    DEFINE_FAULT(id, .selects = selects_##id, .perform = holder, .forgets = forgets_##id)

/* A fault that depends on earlier calls or on other ranks. The arguments set the Fault's hooks,
 * which see every call of their kind and call mark_triggered themselves. */
#define HOOKED_FAULT(id, kind, description, ...) DEFINE_FAULT(id, __VA_ARGS__)

/* Calls the _c form of a procedure if `large`. */
#if MPI_VERSION >= 4
#define EITHER_FORM(large, name, ...) (large ? name##_c(__VA_ARGS__) : name(__VA_ARGS__))
#else
#define EITHER_FORM(large, name, ...) name(__VA_ARGS__)
#endif

/* layer.c */
extern const Fault *chosen;
void offer(const Fault *fault);
void mark_triggered(void);
bool fires(const Fault *fault);
void enter_layer(void);
void leave_layer(void);
void remember_window(Window *window);
void forget_window(Window *window);
Window *find_window(MPI_Win handle);
void for_each_window(void (*action)(Window *));
int raise_error(MPI_Win handle, int code);

/* operations.c, synchronisation.c */
int issue(Operation *o);
int synchronise(Sync *s);
bool in_group(const Window *window, int rank, MPI_Group group);

/* board.c */
void open_board(Window *window, MPI_Comm comm);
void close_board(Window *window);
Pair *pair(const Window *window, int origin, int target);

/* mpich_fixes.c */
int note_queued_lock(Sync *s);

/* queue.c */
bool completes(const Sync *s, int target);
int hold_copy(Operation *o);
int hold_reference(Operation *o);
int hold_newest_first(Operation *o);
void release_held(const Sync *s);
void drop_held(Window *window);

/* helpers.c */
int combiner(MPI_Datatype type);
MPI_Aint extent_of(MPI_Datatype type);
MPI_Aint lower_bound_of(MPI_Datatype type);
MPI_Datatype element_type(MPI_Datatype type);
int nesting(MPI_Datatype type);
bool is_mixed_pair(MPI_Datatype type);
bool threaded(void);
bool has_gaps(MPI_Datatype type, MPI_Count count);
long blocks_in(MPI_Datatype type, MPI_Count count);
bool has_hint(const Window *window, const char *key, const char *value);
void *scratch(Window *window, size_t bytes);
void free_scratch(Window *window);
void *copy_of_origin(const Operation *o);
void set_count(Operation *o, MPI_Count count);
void set_type(Operation *o, MPI_Datatype type);
void start_request(MPI_Request *request);
void make_progress(void);
int issue_shifted(Operation *o, MPI_Aint bytes);
int drop(Operation *o);
int refuse(Operation *o);
int out_of_range(Operation *o);
int out_of_order(Sync *s);
int crash(Operation *o);
int hang(Operation *o);
void leak(size_t bytes);
int lose_last_element(Operation *o);
int read_modify_write(Operation *o, void (*combine)(const Operation *, void *values));
void reduce(const Operation *o, void *values);
void reduce_slowly(const Operation *o, void *values);

static inline bool allocates(const Window *w)
{
    return w->flavor == MPI_WIN_FLAVOR_ALLOCATE || w->flavor == MPI_WIN_FLAVOR_SHARED;
}

static inline bool derived(MPI_Datatype type) { return combiner(type) != MPI_COMBINER_NAMED; }
static inline bool fetches(const Operation *o) { return o->call == GET || o->call > ACCUMULATE; }
static inline bool sends(const Operation *o) { return o->call != GET && o->op != MPI_NO_OP; }
static inline bool reduces(const Operation *o, MPI_Op op) { return o->call > GET && o->op == op; }
static inline bool remote(const Operation *o) { return o->rank != o->window->rank; }
static inline Traffic *traffic(const Operation *o) { return &o->window->traffic[o->rank]; }
static inline Note *note(const Operation *o) { return &o->window->notes[o->rank]; }
static inline bool slow(const Operation *o) { return fetches(o) || o->bytes > 64 * KIB; }
static inline bool passive(const Operation *o) { return o->window->epoch >= IN_LOCK; }
static inline bool during(const Operation *o, Epoch epoch) { return o->window->epoch == epoch; }
static inline bool on(const Operation *o, int flavor) { return o->window->flavor == flavor; }
static inline bool is_shared(const Window *w) { return w->flavor == MPI_WIN_FLAVOR_SHARED; }
static inline bool shares(const Operation *o) { return is_shared(o->window); }
static inline bool sends_message(const Operation *o) { return remote(o) && !shares(o) && o->bytes > 0; }

/* Whether it moves data and names the same predefined type on every side. */
static inline bool plain(const Operation *o)
{
    return o->count > 0 && !derived(o->type) && (!sends(o) || o->origin.type == o->type) &&
           (!fetches(o) || o->result.type == o->type);
}

static inline bool long_write(const Operation *o)
{
    return (o->call == PUT || o->call == ACCUMULATE) && remote(o) && o->bytes > FRAGMENT;
}

static inline bool names_a_peer(const Sync *s)
{
    return s->rank >= 0 && s->rank < s->window->ranks && s->rank != s->window->rank;
}

#pragma GCC visibility pop

/* Some headers leave the visibility of MPI's procedures to the compiler's default. */
#define WRAPPER __attribute__((visibility("default")))

#endif
