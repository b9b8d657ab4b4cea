/* The calls that move data. */
#include "recorder.h"

/* Where the arguments are. No count or datatype comes first, so 0 means that it has none. */
struct operand {
    int count, type;
};

static const struct places {
    struct operand origin, result, target;
    int rank, op, window, request;
} PLACES[PROCEDURES] = {
    [Put] = {{1, 2}, {0, 0}, {5, 6}, 3, 0, 7, 0},
    [Rput] = {{1, 2}, {0, 0}, {5, 6}, 3, 0, 7, 8},
    [Get] = {{0, 0}, {1, 2}, {5, 6}, 3, 0, 7, 0},
    [Rget] = {{0, 0}, {1, 2}, {5, 6}, 3, 0, 7, 8},
    [Accumulate] = {{1, 2}, {0, 0}, {5, 6}, 3, 7, 8, 0},
    [Raccumulate] = {{1, 2}, {0, 0}, {5, 6}, 3, 7, 8, 9},
    [Get_accumulate] = {{1, 2}, {4, 5}, {8, 9}, 6, 10, 11, 0},
    [Rget_accumulate] = {{1, 2}, {4, 5}, {8, 9}, 6, 10, 11, 12},
    [Fetch_and_op] = {{0, 2}, {0, 2}, {0, 2}, 3, 5, 6, 0},
    [Compare_and_swap] = {{0, 3}, {0, 3}, {0, 3}, 4, 0, 6, 0},
};

static uint64_t op_word(MPI_Op op)
{
#define IF_IT_IS(handle, word) if (op == handle) return word;
    OPS(IF_IT_IS)
    return 0;
}

static int64_t count_of(const struct call *call, struct operand operand)
{
    if (!operand.count) return 1;
    return call->large ? call->args[operand.count] : INT_AT(call, operand.count);
}

static const struct shape *shape_at(const struct call *call, struct operand operand)
{
    return shape_of((MPI_Datatype)call->args[operand.type]);
}

static int64_t run_of(const struct shape *shape, int64_t copies)
{
    return shape->shortest_run[copies > 1] ? shape->shortest_run[copies > 1] : copies * shape->elements;
}

/* The last part of the shortest run, for an MPI that sends it a page at a time. */
static uint64_t piece_at(const struct call *call, struct operand operand)
{
    enum { PAGE = 4096 };
    const struct shape *shape = shape_at(call, operand);
    int64_t copies = count_of(call, operand), run = run_of(shape, copies);
    if (run <= 0 || copies * shape->bytes <= PAGE) return measured(run);
    return measured((run - 1) % (PAGE / (shape->bytes / shape->elements)) + 1);
}

/* A type holds absolute addresses if it starts further on, from an address of zero. */
static uint64_t from_bottom(uint64_t layout, bool is_at_zero)
{
    return is_at_zero && layout & layout_displaced ? layout | layout_absolute : layout;
}

/* Of a buffer, whose address comes before its count. The target has this many elements. */
static uint64_t layout_at(const struct call *call, struct operand operand, int64_t elements)
{
    if (!operand.type) return 0;
    const struct shape *shape = shape_at(call, operand);
    int64_t copies = count_of(call, operand), own = copies * shape->elements;
    bool is_at_zero = operand.count && (void *)call->args[operand.count - 1] == MPI_BOTTOM;
    return from_bottom(shape->layout[copies > 1], is_at_zero)
           | (own < elements ? layout_shorter : own > elements ? layout_longer : 0);
}

bool before_transfer(struct call *call)
{
    const struct places *at = &PLACES[call->procedure];
    struct window *window = window_of((MPI_Win)call->args[at->window]);
    if (!window) return false;
    struct kind kind;
    uint64_t *facts = kind.facts;
    describe(&kind, call, window);
    struct peer *peer = name_target(&kind, window, INT_AT(call, at->rank));
    join_epoch(facts, window, peer);

    const struct shape *shape = shape_at(call, at->target);
    int64_t copies = count_of(call, at->target), elements = copies * shape->elements;
    bool is_at_zero = facts[KEY_flavor] == flavor_dynamic && !call->args[at->rank + 1];
    facts[KEY_type] = shape->types;
    facts[KEY_target_layout] = from_bottom(shape->layout[copies > 1], is_at_zero);
    facts[KEY_count] = measured(elements);
    facts[KEY_run] = measured(run_of(shape, copies));
    facts[KEY_bytes] = measured(copies * shape->bytes);
    facts[KEY_piece] = piece_at(call, at->target);
    if (at->op) facts[KEY_op] = op_word((MPI_Op)call->args[at->op]);
    /* With MPI_NO_OP, the origin's arguments may be anything. */
    if (facts[KEY_op] != op_no_op) facts[KEY_origin_layout] = layout_at(call, at->origin, elements);
    uint64_t piece = facts[KEY_origin_layout] ? piece_at(call, at->origin) : UINT64_MAX;
    if (piece < facts[KEY_piece]) facts[KEY_piece] = piece;
    facts[KEY_result_layout] = layout_at(call, at->result, elements);
    facts[KEY_layout] = facts[KEY_target_layout] | facts[KEY_origin_layout] | facts[KEY_result_layout];

    struct tally *tally = record(window, &kind);
    call->state = tally ? add_pending(window, peer, tally, at->request) : NULL;
    return at->request && call->state;
}

void after_transfer(struct call *call, int status)
{
    MPI_Request *request = (MPI_Request *)call->args[PLACES[call->procedure].request];
    bind_request(call->state, status == MPI_SUCCESS ? request : NULL);
}
