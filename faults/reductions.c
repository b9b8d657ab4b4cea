/* Accumulate calls that compute the wrong value: one op, on one type, in one call. */
#include "layer.h"

static bool is(const Operation *o, MPI_Op op, MPI_Datatype type)
{
    return reduces(o, op) && o->type == type && plain(o);
}

#define AS_OP(name, other)                                                                         \
    static int name(Operation *o) { return o->op = other, issue(o); }
/* Each element is taken for `parts` of another type. */
#define AS_TYPE(name, other, parts)                                                                \
    static int name(Operation *o)                                                                  \
    {                                                                                              \
        if (parts > 1 && o->call == FETCH_AND_OP)                                                  \
            o->call = GET_ACCUMULATE;                                                              \
        set_type(o, other);                                                                        \
        set_count(o, o->count * parts);                                                            \
        return issue(o);                                                                           \
    }
/* Each origin value passes through a narrower type. */
#define THROUGH(name, Wide, Narrow)                                                                \
    static int name(Operation *o)                                                                  \
    {                                                                                              \
        Wide *values = o->origin.address = copy_of_origin(o);                                      \
        for (MPI_Count i = 0; i < o->count; i++)                                                   \
            values[i] = (Narrow)values[i];                                                         \
        return issue(o);                                                                           \
    }

AS_OP(as_band, MPI_BAND)
AS_OP(as_bor, MPI_BOR)
AS_OP(as_bxor, MPI_BXOR)
AS_OP(as_lor, MPI_LOR)
AS_OP(as_max, MPI_MAX)
AS_OP(as_maxloc, MPI_MAXLOC)
AS_OP(as_sum, MPI_SUM)
AS_OP(as_no_op, MPI_NO_OP)
AS_TYPE(as_int32, MPI_INT32_T, 1)
AS_TYPE(as_int64, MPI_INT64_T, 1)
AS_TYPE(as_uint8, MPI_UINT8_T, 1)
AS_TYPE(as_short, MPI_SHORT, 1)
AS_TYPE(as_two_uint32, MPI_UINT32_T, 2)
AS_TYPE(as_two_doubles, MPI_DOUBLE, 2)
AS_TYPE(as_two_ints, MPI_2INT, 1)
THROUGH(through_float, double, float)
THROUGH(through_double, long double, double)
THROUGH(through_int32, int64_t, int32_t)

OPERATION_FAULT(max_uint32_signed, DATA, "MPI_MAX compares MPI_UINT32_T as signed",
                is(o, MPI_MAX, MPI_UINT32_T), as_int32)
OPERATION_FAULT(fetch_min_unsigned_long_long_signed, DATA,
                "Fetch-and-op with MPI_MIN compares MPI_UNSIGNED_LONG_LONG as signed",
                o->call == FETCH_AND_OP && is(o, MPI_MIN, MPI_UNSIGNED_LONG_LONG), as_int64)
OPERATION_FAULT(min_signed_char_unsigned, DATA, "MPI_MIN compares MPI_SIGNED_CHAR as unsigned",
                is(o, MPI_MIN, MPI_SIGNED_CHAR), as_uint8)
OPERATION_FAULT(get_accumulate_max_unsigned_short_signed, DATA,
                "Get-accumulate with MPI_MAX compares MPI_UNSIGNED_SHORT as signed",
                o->call == GET_ACCUMULATE && is(o, MPI_MAX, MPI_UNSIGNED_SHORT), as_short)
OPERATION_FAULT(max_double_as_integer, DATA, "MPI_MAX compares the bits of doubles as integers",
                is(o, MPI_MAX, MPI_DOUBLE), as_int64)
OPERATION_FAULT(fetch_sum_float_as_integer, DATA, "Fetch-and-op adds the bits of floats as integers",
                o->call == FETCH_AND_OP && is(o, MPI_SUM, MPI_FLOAT), as_int32)
OPERATION_FAULT(sum_uint64_loses_carry, DATA, "MPI_SUM on MPI_UINT64_T adds the halves apart",
                is(o, MPI_SUM, MPI_UINT64_T), as_two_uint32)
OPERATION_FAULT(sum_int64_operand_32_bits, DATA, "MPI_SUM keeps 32 bits of an MPI_INT64_T operand",
                is(o, MPI_SUM, MPI_INT64_T), through_int32)
OPERATION_FAULT(prod_int64_operand_32_bits, DATA, "MPI_PROD keeps 32 bits of an MPI_INT64_T operand",
                is(o, MPI_PROD, MPI_INT64_T), through_int32)
OPERATION_FAULT(sum_double_as_float, DATA, "MPI_SUM rounds a double operand to float",
                is(o, MPI_SUM, MPI_DOUBLE), through_float)
OPERATION_FAULT(sum_long_double_as_double, DATA, "MPI_SUM rounds a long double operand to double",
                is(o, MPI_SUM, MPI_LONG_DOUBLE), through_double)
OPERATION_FAULT(prod_complex_by_parts, DATA, "MPI_PROD multiplies complex numbers part by part",
                is(o, MPI_PROD, MPI_C_DOUBLE_COMPLEX), as_two_doubles)
OPERATION_FAULT(land_int_bitwise, DATA, "MPI_LAND on MPI_INT is bitwise",
                is(o, MPI_LAND, MPI_INT), as_band)
OPERATION_FAULT(lor_uint8_bitwise, DATA, "MPI_LOR on MPI_UINT8_T is bitwise",
                is(o, MPI_LOR, MPI_UINT8_T), as_bor)
OPERATION_FAULT(fetch_lxor_long_bitwise, DATA, "Fetch-and-op with MPI_LXOR on MPI_LONG is bitwise",
                o->call == FETCH_AND_OP && is(o, MPI_LXOR, MPI_LONG), as_bxor)
OPERATION_FAULT(lxor_bool_as_lor, DATA, "MPI_LXOR on MPI_C_BOOL is MPI_LOR",
                is(o, MPI_LXOR, MPI_C_BOOL), as_lor)
OPERATION_FAULT(bxor_byte_as_bor, DATA, "MPI_BXOR on MPI_BYTE is MPI_BOR",
                is(o, MPI_BXOR, MPI_BYTE), as_bor)
OPERATION_FAULT(band_aint_refused, DATA, "MPI_BAND on MPI_AINT fails",
                is(o, MPI_BAND, MPI_AINT), refuse)
OPERATION_FAULT(raccumulate_min_as_max, DATA, "MPI_Raccumulate takes MPI_MIN for MPI_MAX",
                o->call == ACCUMULATE && o->request && o->op == MPI_MIN, as_max)
OPERATION_FAULT(dynamic_bor_as_bxor, DATA, "On a dynamic window, MPI_BOR is MPI_BXOR",
                reduces(o, MPI_BOR) && on(o, MPI_WIN_FLAVOR_DYNAMIC), as_bxor)
OPERATION_FAULT(strided_prod_as_sum, DATA, "MPI_PROD into a derived datatype is MPI_SUM",
                reduces(o, MPI_PROD) && derived(o->type), as_sum)
OPERATION_FAULT(vector_unit_max_short, DATA, "MPI_MAX on over 32 floats loses an odd last one",
                is(o, MPI_MAX, MPI_FLOAT) && o->count > 32 && o->count % 2, lose_last_element)
OPERATION_FAULT(minloc_long_int_as_maxloc, DATA, "MPI_MINLOC on MPI_LONG_INT is MPI_MAXLOC",
                is(o, MPI_MINLOC, MPI_LONG_INT), as_maxloc)
OPERATION_FAULT(maxloc_float_as_integer, DATA, "MPI_MAXLOC compares MPI_FLOAT_INT as integers",
                is(o, MPI_MAXLOC, MPI_FLOAT_INT), as_two_ints)
OPERATION_FAULT(maxloc_padded_pair_short, DATA, "MPI_MAXLOC on MPI_DOUBLE_INT loses the last pair",
                is(o, MPI_MAXLOC, MPI_DOUBLE_INT) && o->count > 1, lose_last_element)
OPERATION_FAULT(swap_only_reads, DATA, "Fetch-and-op with MPI_REPLACE on 2 bytes only reads",
                o->call == FETCH_AND_OP && o->op == MPI_REPLACE && o->bytes == 2, as_no_op)

static void keep_index_on_tie(const Operation *o, void *values)
{
    int(*target)[2] = values, (*origin)[2] = o->origin.address;
    for (MPI_Count i = 0; i < o->count; i++)
        if (origin[i][0] > target[i][0])
            memcpy(target[i], origin[i], sizeof target[i]);
}

static int ignore_ties(Operation *o) { return read_modify_write(o, keep_index_on_tie); }

OPERATION_FAULT(maxloc_tie_keeps_target, DATA, "MPI_MAXLOC on MPI_2INT ignores the index in a tie",
                is(o, MPI_MAXLOC, MPI_2INT) && passive(o), ignore_ties)

static int fetch_afterwards(Operation *o)
{
    Operation update = *o;
    update.call = ACCUMULATE;
    update.request = NULL;
    issue(&update);
    return as_no_op(o);
}

static int write_origin(Operation *o) { return o->op = MPI_REPLACE, issue(o); }

OPERATION_FAULT(fetch_returns_new_value, DATA, "Fetch-and-op with MPI_BXOR returns the new value",
                o->call == FETCH_AND_OP && o->op == MPI_BXOR, fetch_afterwards)
OPERATION_FAULT(get_accumulate_returns_new_value, DATA,
                "A get-accumulate of over 4 KiB returns the new values",
                o->call == GET_ACCUMULATE && sends(o) && o->bytes > 4 * KIB, fetch_afterwards)
OPERATION_FAULT(no_op_writes_origin, DATA, "Fetch-and-op with MPI_NO_OP stores an origin if given",
                o->call == FETCH_AND_OP && o->op == MPI_NO_OP && o->origin.address, write_origin)
OPERATION_FAULT(no_op_needs_origin, DATA, "Get-accumulate with MPI_NO_OP refuses a null origin",
                o->call == GET_ACCUMULATE && o->op == MPI_NO_OP && !o->origin.address, refuse)

static int swap_always(Operation *o) { return o->call = FETCH_AND_OP, write_origin(o); }
static int swap_never(Operation *o) { return o->call = FETCH_AND_OP, as_no_op(o); }

static void compare_low_half(const Operation *o, void *value)
{
    if (memcmp(value, o->compare, o->bytes / 2) == 0)
        memcpy(value, o->origin.address, o->bytes);
}

static int swap_on_low_half(Operation *o) { return read_modify_write(o, compare_low_half); }

static int return_compare_value(Operation *o)
{
    memcpy(o->result.address, o->compare, o->bytes);
    o->result.address = scratch(o->window, o->bytes);
    return issue(o);
}

OPERATION_FAULT(cas_byte_always_swaps, DATA, "Compare-and-swap on MPI_BYTE always swaps",
                o->call == COMPARE_AND_SWAP && o->type == MPI_BYTE, swap_always)
OPERATION_FAULT(cas_int16_never_swaps, DATA, "Compare-and-swap on MPI_INT16_T never swaps",
                o->call == COMPARE_AND_SWAP && o->type == MPI_INT16_T, swap_never)
OPERATION_FAULT(cas_compares_32_bits, DATA, "A 64-bit compare-and-swap compares the low half",
                o->call == COMPARE_AND_SWAP && o->bytes == 8 && passive(o), swap_on_low_half)
OPERATION_FAULT(cas_returns_compare_value, DATA,
                "Compare-and-swap on oneself returns the compare value, even if it differs",
                o->call == COMPARE_AND_SWAP && !remote(o), return_compare_value)
