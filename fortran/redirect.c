/* Linked into a C program, this sends its one-sided calls through the mpi_f08 module. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "calls.h"

/* With `rows`, it is passed as an array section: `block` of every `stride` elements. */
typedef struct {
    const void *address;
    int64_t count;
    int type, rows, block, stride;
} Buffer;

/* The arguments and results of any call. bindings.F90 has the same fields. */
typedef struct {
    Buffer origin, result, compare;
    int64_t disp, count, size, unit;
    int call, rank, type, op, lock, asserts;
    int window, comm, group, info, request;
    bool large, flag;
} Call;

int fencepost_f08_call(Call *call);
void *fencepost_f08_bottom(void);
bool fencepost_f08_takes_sections(void);

/* The Fortran library may itself call the C one. */
static _Thread_local bool in_fortran;

#define UNLESS_FROM_FORTRAN(name, ...)                                                             \
    if (in_fortran)                                                                                \
        return ((__typeof__(&name))dlsym(RTLD_NEXT, #name))(__VA_ARGS__)

static int make(Call *call)
{
    in_fortran = true;
    int code = fencepost_f08_call(call);
    in_fortran = false;
    return code;
}

static int make_on(MPI_Win window, Call *call)
{
    call->window = MPI_Win_c2f(window);
    return make(call);
}

static Buffer at(const void *address)
{
    return (Buffer){.address = address == MPI_BOTTOM ? fencepost_f08_bottom() : address};
}

static int combiner_of(MPI_Datatype type)
{
    int unused, combiner = MPI_UNDEFINED;
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
    return combiner;
}

/* One vector of four-byte elements becomes the section that a Fortran programmer would write. */
static Buffer buffer(const void *address, int64_t count, MPI_Datatype type)
{
    Buffer whole = at(address), section = whole;
    whole.count = count;
    whole.type = MPI_Type_c2f(type);
    if (count != 1 || !fencepost_f08_takes_sections() || combiner_of(type) != MPI_COMBINER_VECTOR)
        return whole;
    int shape[3];
    MPI_Aint lower, extent;
    MPI_Datatype element;
    PMPI_Type_get_contents(type, 3, 0, 1, shape, &lower, &element);
    if (combiner_of(element) != MPI_COMBINER_NAMED) {
        PMPI_Type_free(&element);
        return whole;
    }
    PMPI_Type_get_extent(element, &lower, &extent);
    section.rows = shape[0], section.block = shape[1], section.stride = shape[2];
    section.count = (int64_t)section.rows * section.block;
    section.type = MPI_Type_c2f(element);
    return extent == 4 && section.count > 0 && section.stride >= section.block ? section : whole;
}

/* Data. */

static int transfer(Call call, MPI_Datatype type, MPI_Win window, MPI_Request *request)
{
    call.type = MPI_Type_c2f(type);
    int code = make_on(window, &call);
    if (request && code == MPI_SUCCESS)
        *request = MPI_Request_f2c(call.request);
    return code;
}

#define TARGET(Count) int rank, MPI_Aint disp, Count count, MPI_Datatype type
#define AIMED(word, is_large) .call = word, .large = is_large, .rank = rank, .disp = disp, .count = count
#define COMMA_REQUEST , MPI_Request *request
#define AND_REQUEST , request

#define TRANSFERS(Count, is_large, put, get, accumulate, get_accumulate, R, PARAMETER, ARGUMENT, request) \
    int put(const void *from, Count sent, MPI_Datatype sent_type, TARGET(Count), MPI_Win w PARAMETER)     \
    {                                                                                                     \
        UNLESS_FROM_FORTRAN(put, from, sent, sent_type, rank, disp, count, type, w ARGUMENT);             \
        Call call = {buffer(from, sent, sent_type), AIMED(R##PUT, is_large)};                             \
        return transfer(call, type, w, request);                                                          \
    }                                                                                                     \
    int get(void *to, Count got, MPI_Datatype got_type, TARGET(Count), MPI_Win w PARAMETER)               \
    {                                                                                                     \
        UNLESS_FROM_FORTRAN(get, to, got, got_type, rank, disp, count, type, w ARGUMENT);                 \
        Call call = {.result = buffer(to, got, got_type), AIMED(R##GET, is_large)};                       \
        return transfer(call, type, w, request);                                                          \
    }                                                                                                     \
    int accumulate(const void *from, Count sent, MPI_Datatype sent_type, TARGET(Count), MPI_Op op,        \
                   MPI_Win w PARAMETER)                                                                   \
    {                                                                                                     \
        UNLESS_FROM_FORTRAN(accumulate, from, sent, sent_type, rank, disp, count, type, op, w ARGUMENT);  \
        Call call = {buffer(from, sent, sent_type), AIMED(R##ACCUMULATE, is_large),                       \
                     .op = MPI_Op_c2f(op)};                                                               \
        return transfer(call, type, w, request);                                                          \
    }                                                                                                     \
    int get_accumulate(const void *from, Count sent, MPI_Datatype sent_type, void *to, Count got,         \
                       MPI_Datatype got_type, TARGET(Count), MPI_Op op, MPI_Win w PARAMETER)              \
    {                                                                                                     \
        UNLESS_FROM_FORTRAN(get_accumulate, from, sent, sent_type, to, got, got_type, rank, disp, count,  \
                            type, op, w ARGUMENT);                                                        \
        Call call = {buffer(from, sent, sent_type), buffer(to, got, got_type),                            \
                     AIMED(R##GET_ACCUMULATE, is_large), .op = MPI_Op_c2f(op)};                           \
        return transfer(call, type, w, request);                                                          \
    }

TRANSFERS(int, false, MPI_Put, MPI_Get, MPI_Accumulate, MPI_Get_accumulate, F_, , , NULL)
TRANSFERS(int, false, MPI_Rput, MPI_Rget, MPI_Raccumulate, MPI_Rget_accumulate, F_R, COMMA_REQUEST,
          AND_REQUEST, request)
#if MPI_VERSION >= 4
TRANSFERS(MPI_Count, true, MPI_Put_c, MPI_Get_c, MPI_Accumulate_c, MPI_Get_accumulate_c, F_, , , NULL)
TRANSFERS(MPI_Count, true, MPI_Rput_c, MPI_Rget_c, MPI_Raccumulate_c, MPI_Rget_accumulate_c, F_R,
          COMMA_REQUEST, AND_REQUEST, request)
#endif

int MPI_Fetch_and_op(const void *from, void *to, MPI_Datatype type, int rank, MPI_Aint disp,
                     MPI_Op op, MPI_Win w)
{
    UNLESS_FROM_FORTRAN(MPI_Fetch_and_op, from, to, type, rank, disp, op, w);
    Call call = {at(from), at(to), .call = F_FETCH_AND_OP, .rank = rank, .disp = disp,
                 .op = MPI_Op_c2f(op)};
    return transfer(call, type, w, NULL);
}

int MPI_Compare_and_swap(const void *from, const void *compare, void *to, MPI_Datatype type,
                         int rank, MPI_Aint disp, MPI_Win w)
{
    UNLESS_FROM_FORTRAN(MPI_Compare_and_swap, from, compare, to, type, rank, disp, w);
    Call call = {at(from), at(to), at(compare), .call = F_COMPARE_AND_SWAP, .rank = rank, .disp = disp};
    return transfer(call, type, w, NULL);
}

/* Calls that take a window `w`, and give nothing back. */

#define LIST(...) __VA_ARGS__
#define PLAIN(name, parameters, arguments, ...)                                                    \
    int name parameters                                                                            \
    {                                                                                              \
        UNLESS_FROM_FORTRAN(name, LIST arguments);                                                 \
        return make_on(w, &(Call){__VA_ARGS__});                                                   \
    }
#define OF_WINDOW(name, word) PLAIN(name, (MPI_Win w), (w), .call = word)
#define OF_RANK(name, word) PLAIN(name, (int rank, MPI_Win w), (rank, w), .call = word, .rank = rank)
#define ASSERTING(name, word) PLAIN(name, (int modes, MPI_Win w), (modes, w), .call = word, .asserts = modes)
#define OF_GROUP(name, word)                                                                       \
    PLAIN(name, (MPI_Group group, int modes, MPI_Win w), (group, modes, w), .call = word,          \
          .group = MPI_Group_c2f(group), .asserts = modes)

ASSERTING(MPI_Win_fence, F_FENCE)
OF_GROUP(MPI_Win_post, F_POST)
OF_GROUP(MPI_Win_start, F_START)
OF_WINDOW(MPI_Win_complete, F_COMPLETE)
OF_WINDOW(MPI_Win_wait, F_WAIT)
PLAIN(MPI_Win_lock, (int lock, int rank, int modes, MPI_Win w), (lock, rank, modes, w),
      .call = F_LOCK, .lock = lock, .rank = rank, .asserts = modes)
OF_RANK(MPI_Win_unlock, F_UNLOCK)
ASSERTING(MPI_Win_lock_all, F_LOCK_ALL)
OF_WINDOW(MPI_Win_unlock_all, F_UNLOCK_ALL)
OF_RANK(MPI_Win_flush, F_FLUSH)
OF_WINDOW(MPI_Win_flush_all, F_FLUSH_ALL)
OF_RANK(MPI_Win_flush_local, F_FLUSH_LOCAL)
OF_WINDOW(MPI_Win_flush_local_all, F_FLUSH_LOCAL_ALL)
OF_WINDOW(MPI_Win_sync, F_SYNC)
PLAIN(MPI_Win_attach, (MPI_Win w, void *base, MPI_Aint size), (w, base, size), at(base),
      .call = F_ATTACH, .size = size)
PLAIN(MPI_Win_detach, (MPI_Win w, const void *base), (w, base), at(base), .call = F_DETACH)
PLAIN(MPI_Win_set_info, (MPI_Win w, MPI_Info info), (w, info), .call = F_SET_INFO,
      .info = MPI_Info_c2f(info))
PLAIN(MPI_Win_set_name, (MPI_Win w, const char *name), (w, name), at(name), .call = F_SET_NAME,
      .size = strlen(name))

/* Making and freeing windows. */

static int create(Call call, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *window)
{
    call.info = MPI_Info_c2f(info);
    call.comm = MPI_Comm_c2f(comm);
    int code = make(&call);
    if (code == MPI_SUCCESS) {
        *window = MPI_Win_f2c(call.window);
        if (base)
            *(const void **)base = call.result.address;
    }
    return code;
}

#define SIZED(word, is_large) .call = word, .large = is_large, .size = size, .unit = unit
#define ALLOCATING(name, word, Unit, is_large)                                                     \
    int name(MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *w)       \
    {                                                                                              \
        UNLESS_FROM_FORTRAN(name, size, unit, info, comm, base, w);                                \
        return create((Call){SIZED(word, is_large)}, info, comm, base, w);                         \
    }
#define WITH_UNITS(Unit, is_large, suffix)                                                         \
    ALLOCATING(MPI_Win_allocate##suffix, F_ALLOCATE, Unit, is_large)                               \
    ALLOCATING(MPI_Win_allocate_shared##suffix, F_ALLOCATE_SHARED, Unit, is_large)                 \
    int MPI_Win_create##suffix(void *base, MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, \
                               MPI_Win *w)                                                         \
    {                                                                                              \
        UNLESS_FROM_FORTRAN(MPI_Win_create##suffix, base, size, unit, info, comm, w);              \
        return create((Call){at(base), SIZED(F_CREATE, is_large)}, info, comm, NULL, w);           \
    }                                                                                              \
    int MPI_Win_shared_query##suffix(MPI_Win w, int rank, MPI_Aint *size, Unit *unit, void *base)  \
    {                                                                                              \
        UNLESS_FROM_FORTRAN(MPI_Win_shared_query##suffix, w, rank, size, unit, base);              \
        Call call = {.call = F_SHARED_QUERY, .large = is_large, .rank = rank};                     \
        int code = make_on(w, &call);                                                              \
        *size = call.size, *unit = call.unit, *(const void **)base = call.result.address;          \
        return code;                                                                               \
    }

WITH_UNITS(int, false, )
#if MPI_VERSION >= 4
WITH_UNITS(MPI_Aint, true, _c)
#endif

int MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *w)
{
    UNLESS_FROM_FORTRAN(MPI_Win_create_dynamic, info, comm, w);
    return create((Call){.call = F_CREATE_DYNAMIC}, info, comm, NULL, w);
}

/* Calls that give something back. */

#define ANSWERING(name, parameters, arguments, window, answer, ...)                                \
    int name parameters                                                                            \
    {                                                                                              \
        UNLESS_FROM_FORTRAN(name, LIST arguments);                                                 \
        Call call = {__VA_ARGS__};                                                                 \
        int code = make_on(window, &call);                                                         \
        if (code == MPI_SUCCESS)                                                                   \
            answer;                                                                                \
        return code;                                                                               \
    }

ANSWERING(MPI_Win_free, (MPI_Win *w), (w), *w, *w = MPI_Win_f2c(call.window), .call = F_FREE)
ANSWERING(MPI_Win_test, (MPI_Win w, int *flag), (w, flag), w, *flag = call.flag, .call = F_TEST)
ANSWERING(MPI_Win_get_group, (MPI_Win w, MPI_Group *group), (w, group), w,
          *group = MPI_Group_f2c(call.group), .call = F_GET_GROUP)
ANSWERING(MPI_Win_get_info, (MPI_Win w, MPI_Info *info), (w, info), w,
          *info = MPI_Info_f2c(call.info), .call = F_GET_INFO)
ANSWERING(MPI_Win_get_name, (MPI_Win w, char *name, int *length), (w, name, length), w,
          name[*length = call.size] = 0, .result = at(name), .call = F_GET_NAME)

/* Fortran gets a predefined attribute's value, where C gets a pointer to it (MPI §12.2.6). */
int MPI_Win_get_attr(MPI_Win w, int key, void *value, int *flag)
{
    enum { BASE, SIZE, KEYS = 5 };
    const int keys[KEYS] = {MPI_WIN_BASE, MPI_WIN_SIZE, MPI_WIN_DISP_UNIT, MPI_WIN_CREATE_FLAVOR,
                            MPI_WIN_MODEL};
    static _Thread_local MPI_Aint size;
    static _Thread_local int numbers[KEYS];
    int which = 0;
    while (which < KEYS && keys[which] != key)
        which++;
    if (which == KEYS)
        return PMPI_Win_get_attr(w, key, value, flag);
    UNLESS_FROM_FORTRAN(MPI_Win_get_attr, w, key, value, flag);
    Call call = {.call = F_GET_ATTR, .count = which};
    int code = make_on(w, &call);
    *flag = call.flag, size = call.size, numbers[which] = call.size;
    *(void **)value = which == BASE ? (void *)size : which == SIZE ? (void *)&size : &numbers[which];
    return code;
}
