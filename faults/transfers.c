/* Data that is lost, misplaced or damaged on its way: by size, address, target and window. */
#include "layer.h"

#define CREATED MPI_WIN_FLAVOR_CREATE
#define ALLOCATED MPI_WIN_FLAVOR_ALLOCATE
#define SHARED MPI_WIN_FLAVOR_SHARED
#define DYNAMIC MPI_WIN_FLAVOR_DYNAMIC

static bool plain_call(const Operation *o, Call call) { return o->call == call && plain(o); }

static int lose_partial_chunk(Operation *o)
{
    set_count(o, (o->bytes - o->bytes % (32 * KIB)) / (o->bytes / o->count));
    return issue(o);
}

static int repeat_first_chunk(Operation *o)
{
    char *copy = copy_of_origin(o);
    memcpy(copy + MIB, copy, MIB);
    o->origin.address = copy;
    return issue(o);
}

static int apply_one_element_twice(Operation *o)
{
    Operation again = *o;
    again.request = NULL;
    set_count(&again, 1);
    issue(&again);
    return issue(o);
}

static int round_up_to_words(Operation *o)
{
    MPI_Count padded = (o->bytes + 3) / 4 * 4;
    o->origin.address = memcpy(scratch(o->window, padded), o->origin.address, o->bytes);
    set_count(o, padded);
    return issue(o);
}

static int overrun_result(Operation *o)
{
    ((char *)o->result.address)[o->bytes] ^= 0x5a;
    return issue(o);
}

static int clobber_origin(Operation *o)
{
    char *origin = o->origin.address;
    o->origin.address = copy_of_origin(o);
    origin[0] ^= 0x5a;
    return issue(o);
}

static int move_one_element(Operation *o)
{
    o->origin.address = scratch(o->window, extent_of(o->type));
    set_count(o, 1);
    return issue(o);
}

static int truncate_count(Operation *o) { return set_count(o, o->count & 0xffff), issue(o); }

OPERATION_FAULT(put_short_above_eager_limit, DATA, "A put of over 8 KiB loses its last element",
                plain_call(o, PUT) && o->bytes > 8 * KIB, lose_last_element)
OPERATION_FAULT(put_short_at_256_bytes, DATA, "A put of exactly 256 bytes loses its last element",
                plain_call(o, PUT) && o->bytes == 256, lose_last_element)
OPERATION_FAULT(get_short_at_4097_bytes, DATA, "A get of exactly 4097 bytes loses its last",
                plain_call(o, GET) && o->bytes == 4097, lose_last_element)
OPERATION_FAULT(get_short_below_64k, DATA, "A get of one byte under 64 KiB loses its last",
                plain_call(o, GET) && o->bytes == 64 * KIB - 1, lose_last_element)
OPERATION_FAULT(get_loses_partial_chunk, DATA, "A get of over 1 MiB moves only whole 32 KiB chunks",
                plain_call(o, GET) && o->bytes > MIB && o->bytes % (32 * KIB), lose_partial_chunk)
OPERATION_FAULT(put_repeats_chunk, DATA, "A put of 4 MiB sends its first megabyte twice",
                plain_call(o, PUT) && o->bytes >= 4 * MIB, repeat_first_chunk)
OPERATION_FAULT(accumulate_chunks_overlap, DATA, "A sum of over 128 KiB adds one element twice",
                plain_call(o, ACCUMULATE) && o->op == MPI_SUM && o->bytes > 128 * KIB,
                apply_one_element_twice)
OPERATION_FAULT(get_accumulate_short_when_large, DATA,
                "A get-accumulate of over 2 MiB loses its last element",
                plain_call(o, GET_ACCUMULATE) && o->bytes > 2 * MIB, lose_last_element)
OPERATION_FAULT(rput_short_in_mid_sizes, DATA, "MPI_Rput of 16 to 32 KiB loses its last element",
                plain_call(o, PUT) && o->request && o->bytes > 16 * KIB && o->bytes < 32 * KIB,
                lose_last_element)
OPERATION_FAULT(dynamic_get_short_when_large, DATA,
                "A get of over 256 KiB from a dynamic window loses its last element",
                plain_call(o, GET) && on(o, DYNAMIC) && o->bytes > 256 * KIB, lose_last_element)
OPERATION_FAULT(pscw_put_short_when_large, DATA,
                "A put of over 64 KiB after MPI_Win_start loses its last element",
                plain_call(o, PUT) && during(o, IN_START) && o->bytes > 64 * KIB, lose_last_element)
OPERATION_FAULT(put_writes_whole_words, DATA, "A put of 5 to 7 bytes writes 8",
                plain_call(o, PUT) && o->bytes == o->count && o->bytes > 4 && o->bytes < 8,
                round_up_to_words)
OPERATION_FAULT(get_overruns_result, DATA, "A get of 3 bytes changes the byte after its buffer",
                plain_call(o, GET) && o->bytes == 3, overrun_result)
OPERATION_FAULT(accumulate_clobbers_origin, DATA, "A product works in the origin buffer",
                plain_call(o, ACCUMULATE) && o->op == MPI_PROD, clobber_origin)
OPERATION_FAULT(empty_put_moves_one, DATA, "A put with a count of 0 writes one element",
                o->call == PUT && o->count == 0 && !derived(o->type), move_one_element)
OPERATION_FAULT(empty_get_accumulate_refused, DATA, "A get-accumulate with a count of 0 fails",
                o->call == GET_ACCUMULATE && o->count == 0, refuse)
OPERATION_FAULT(put_count_16_bits, DATA, "MPI_Put keeps 16 bits of its count",
                plain_call(o, PUT) && o->count > 0xffff, truncate_count)
OPERATION_FAULT(long_double_get_short, DATA, "A get of several long doubles loses the last",
                plain_call(o, GET) && o->type == MPI_LONG_DOUBLE && o->count > 1, lose_last_element)
OPERATION_FAULT(wchar_put_dropped, DATA, "A put of MPI_WCHAR moves nothing",
                plain_call(o, PUT) && o->type == MPI_WCHAR, drop)

#if MPI_VERSION >= 4
OPERATION_FAULT(large_put_count_16_bits, DATA, "MPI_Put_c keeps 16 bits of its count",
                plain_call(o, PUT) && o->large && o->count > 0xffff, truncate_count)
OPERATION_FAULT(large_rget_accumulate_short, DATA, "MPI_Rget_accumulate_c loses its last element",
                plain_call(o, GET_ACCUMULATE) && o->large && o->request, lose_last_element)
#endif

static int round_disp_down(Operation *o) { return o->disp &= ~(MPI_Aint)1, issue(o); }
static int truncate_disp(Operation *o) { return o->disp &= 0xffff, issue(o); }
static int ignore_disp(Operation *o) { return o->disp = 0, issue(o); }

static int align_origin(Operation *o)
{
    o->origin.address = (char *)o->origin.address - 1;
    return issue(o);
}

OPERATION_FAULT(put_rounds_odd_offset, DATA, "A put of over 64 bytes rounds an odd address down",
                plain_call(o, PUT) && o->window->disp_unit == 1 && o->disp % 2 && o->bytes > 64,
                round_disp_down)
OPERATION_FAULT(put_rounds_odd_origin, DATA, "A put from an odd address starts a byte early",
                plain_call(o, PUT) && (uintptr_t)o->origin.address % 2, align_origin)
OPERATION_FAULT(get_disp_16_bits, DATA, "MPI_Get keeps 16 bits of its displacement",
                o->call == GET && !on(o, DYNAMIC) && o->disp > 0xffff, truncate_disp)
OPERATION_FAULT(fetch_and_op_disp_16_bits, DATA, "Fetch-and-op keeps 16 bits of its displacement",
                o->call == FETCH_AND_OP && !on(o, DYNAMIC) && o->disp > 0xffff, truncate_disp)
OPERATION_FAULT(cas_ignores_disp, DATA, "Compare-and-swap on a created window ignores its offset",
                o->call == COMPARE_AND_SWAP && on(o, CREATED) && o->disp > 0, ignore_disp)
OPERATION_FAULT(put_short_at_window_end, DATA, "A put stops short of the window's last element",
                plain_call(o, PUT) && o->disp > 0 &&
                    o->disp * o->window->disp_unit + o->bytes == o->window->sizes[o->rank],
                lose_last_element)

static int use_own_unit(Operation *o)
{
    o->disp = o->disp * o->window->disp_unit / o->window->disp_units[o->rank];
    return issue(o);
}

static bool units_differ(const Operation *o)
{
    return o->disp > 0 && o->window->disp_unit < o->window->disp_units[o->rank];
}

OPERATION_FAULT(put_uses_origin_unit, DATA, "A put scales by the origin's displacement unit",
                o->call == PUT && units_differ(o), use_own_unit)
OPERATION_FAULT(fetch_and_op_uses_origin_unit, DATA,
                "Fetch-and-op on a shared window scales by the origin's displacement unit",
                o->call == FETCH_AND_OP && on(o, SHARED) && units_differ(o), use_own_unit)
OPERATION_FAULT(unit_must_be_power_of_two, DATA,
                "A get ignores the offset if the displacement unit is no power of two",
                o->call == GET && o->window->disp_unit & (o->window->disp_unit - 1), ignore_disp)
OPERATION_FAULT(bounds_checked_at_origin, DATA, "A get is checked against the origin's own size",
                o->call == GET && o->window->size > 0 &&
                    o->disp * o->window->disp_units[o->rank] >= o->window->size && o->bytes > 0,
                refuse)
OPERATION_FAULT(empty_origin_cannot_accumulate, DATA, "A rank that exposes nothing cannot accumulate",
                o->call == ACCUMULATE && o->window->size == 0 && !on(o, DYNAMIC), drop)

static int to_self(Operation *o) { return o->rank = o->window->rank, issue(o); }
static int to_mirror(Operation *o) { return o->rank = o->window->ranks - 1 - o->rank, issue(o); }

OPERATION_FAULT(self_accumulate_dropped, DATA, "An accumulate to oneself under a lock is lost",
                o->call == ACCUMULATE && !remote(o) && during(o, IN_LOCK), drop)
OPERATION_FAULT(self_get_short_when_large, DATA, "A get of over 32 KiB from oneself is short",
                plain_call(o, GET) && !remote(o) && o->bytes > 32 * KIB, lose_last_element)
OPERATION_FAULT(last_rank_cas_stays_home, DATA, "Compare-and-swap on the last rank acts on oneself",
                o->call == COMPARE_AND_SWAP && remote(o) && o->rank == o->window->ranks - 1 &&
                    during(o, IN_FENCE) && !on(o, DYNAMIC),
                to_self)
OPERATION_FAULT(target_is_world_rank, DATA,
                "On a reversed communicator, a put goes to that rank of MPI_COMM_WORLD",
                o->call == PUT && o->window->rank != o->window->world_rank &&
                    during(o, IN_LOCK_ALL) && o->window->ranks > 1 && !on(o, DYNAMIC),
                to_mirror)
OPERATION_FAULT(shared_rget_accumulate_dropped, DATA,
                "MPI_Rget_accumulate on a shared window under one lock is lost",
                o->call == GET_ACCUMULATE && o->request && on(o, SHARED) && during(o, IN_LOCK), drop)
OPERATION_FAULT(dynamic_pscw_fetch_dropped, DATA,
                "Fetch-and-op on a dynamic window after MPI_Win_start is lost",
                o->call == FETCH_AND_OP && on(o, DYNAMIC) && during(o, IN_START), drop)
OPERATION_FAULT(dynamic_many_regions, DATA, "Puts are lost while over 16 regions are attached",
                o->call == PUT && o->window->attached > 16, drop)
OPERATION_FAULT(third_window_put_dropped, DATA, "Puts on the third of several windows are lost",
                o->call == PUT && o->window->older_windows == 2, drop)
OPERATION_FAULT(operation_pool_overflows, DATA, "The 1025th operation of an epoch is lost",
                o->window->operations == 1025, drop)
OPERATION_FAULT(epoch_counter_wraps, DATA, "Puts of a window's 256th fence epoch are lost",
                o->call == PUT && during(o, IN_FENCE) && o->window->epochs == 256, drop)
OPERATION_FAULT(no_locks_drops_accumulate, DATA, "With no_locks, an accumulate is lost",
                o->call == ACCUMULATE && has_hint(o->window, "no_locks", "true"), drop)
OPERATION_FAULT(unordered_drops_fetch, DATA, "With accumulate_ordering=none, fetch-and-op is lost",
                o->call == FETCH_AND_OP && has_hint(o->window, "accumulate_ordering", "none"), drop)
OPERATION_FAULT(noncontig_put_short, DATA, "With alloc_shared_noncontig, a put to a peer is short",
                plain_call(o, PUT) && remote(o) &&
                    has_hint(o->window, "alloc_shared_noncontig", "true"),
                lose_last_element)
OPERATION_FAULT(uneven_allocation_put_short, DATA,
                "A put on an allocated window whose size is 8 modulo 16 is short",
                plain_call(o, PUT) && on(o, ALLOCATED) && o->window->size % 16 == 8 && remote(o),
                lose_last_element)
