! Makes the calls that redirect.c hands over, through the mpi_f08 module.

#include "calls.h"

module fencepost_f08
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  private

  type, bind(C) :: buffer
    type(c_ptr) :: address
    integer(c_int64_t) :: count
    integer(c_int) :: type, rows, block, stride
  end type

  type, bind(C) :: arguments
    type(buffer) :: origin, result, compare
    integer(c_int64_t) :: disp, count, size, unit
    integer(c_int) :: call, rank, type, op, lock, asserts
    integer(c_int) :: window, comm, group, info, request
    logical(c_bool) :: large, flag
  end type

  public :: make_call, bottom, takes_sections

contains

  recursive logical(c_bool) function takes_sections() bind(C, name='fencepost_f08_takes_sections')
    takes_sections = MPI_SUBARRAYS_SUPPORTED
  end function

  recursive type(c_ptr) function bottom() bind(C, name='fencepost_f08_bottom')
    bottom = address_of(MPI_BOTTOM)
  end function

  recursive type(c_ptr) function address_of(variable)
    type(*), dimension(..), target :: variable
    address_of = c_loc(variable)
  end function

  ! Any other buffer is passed by its first element, since its datatype says the rest.
  recursive function section(of)
    type(buffer), intent(in) :: of
    integer(c_int32_t), pointer :: section(:, :), whole(:, :)

    call c_f_pointer(of%address, whole, [max(of%stride, 1), max(of%rows, 1)])
    section => whole(:max(of%block, 1), :)
  end function

  recursive subroutine set_name(window, text, length, code)
    type(MPI_Win), intent(in) :: window
    type(c_ptr), intent(in) :: text
    integer, intent(in) :: length
    integer, intent(out) :: code
    character(len=length), pointer :: name

    call c_f_pointer(text, name)
    call MPI_Win_set_name(window, name, code)
  end subroutine

  recursive subroutine get_name(window, text, size, code)
    type(MPI_Win), intent(in) :: window
    type(c_ptr), intent(in) :: text
    integer(MPI_ADDRESS_KIND), intent(out) :: size
    integer, intent(out) :: code
    character(len=MPI_MAX_OBJECT_NAME), pointer :: name
    integer :: length

    call c_f_pointer(text, name)
    call MPI_Win_get_name(window, name, length, code)
    size = length
  end subroutine

  recursive integer(c_int) function make_call(c) result(code) bind(C, name='fencepost_f08_call')
    type(arguments), intent(inout) :: c
    integer, parameter :: keys(0:4) = [MPI_WIN_BASE, MPI_WIN_SIZE, MPI_WIN_DISP_UNIT, &
                                       MPI_WIN_CREATE_FLAVOR, MPI_WIN_MODEL]
    integer(c_int32_t), pointer, asynchronous :: from(:, :), to(:, :), compare(:, :)
    integer(MPI_ADDRESS_KIND) :: disp, size
    type(MPI_Datatype) :: sent_type, got_type, type
    type(MPI_Op) :: op
    type(MPI_Win) :: window
    type(MPI_Comm) :: comm
    type(MPI_Group) :: group
    type(MPI_Info) :: info
    type(MPI_Request) :: request
    logical :: flag

    from => section(c%origin)
    to => section(c%result)
    compare => section(c%compare)
    disp = c%disp
    size = c%size
    sent_type%MPI_VAL = c%origin%type
    got_type%MPI_VAL = c%result%type
    type%MPI_VAL = c%type
    op%MPI_VAL = c%op
    window%MPI_VAL = c%window
    comm%MPI_VAL = c%comm
    group%MPI_VAL = c%group
    info%MPI_VAL = c%info
    request = MPI_REQUEST_NULL
    flag = .false.

    select case (c%call)
    case (F_FETCH_AND_OP)
      call MPI_Fetch_and_op(from, to, type, c%rank, disp, op, window, code)
    case (F_COMPARE_AND_SWAP)
      call MPI_Compare_and_swap(from, compare, to, type, c%rank, disp, window, code)
    case (F_FENCE)
      call MPI_Win_fence(c%asserts, window, code)
    case (F_POST)
      call MPI_Win_post(group, c%asserts, window, code)
    case (F_START)
      call MPI_Win_start(group, c%asserts, window, code)
    case (F_COMPLETE)
      call MPI_Win_complete(window, code)
    case (F_WAIT)
      call MPI_Win_wait(window, code)
    case (F_TEST)
      call MPI_Win_test(window, flag, code)
    case (F_LOCK)
      call MPI_Win_lock(c%lock, c%rank, c%asserts, window, code)
    case (F_UNLOCK)
      call MPI_Win_unlock(c%rank, window, code)
    case (F_LOCK_ALL)
      call MPI_Win_lock_all(c%asserts, window, code)
    case (F_UNLOCK_ALL)
      call MPI_Win_unlock_all(window, code)
    case (F_FLUSH)
      call MPI_Win_flush(c%rank, window, code)
    case (F_FLUSH_ALL)
      call MPI_Win_flush_all(window, code)
    case (F_FLUSH_LOCAL)
      call MPI_Win_flush_local(c%rank, window, code)
    case (F_FLUSH_LOCAL_ALL)
      call MPI_Win_flush_local_all(window, code)
    case (F_SYNC)
      call MPI_Win_sync(window, code)
    case (F_CREATE_DYNAMIC)
      call MPI_Win_create_dynamic(info, comm, window, code)
    case (F_ATTACH)
      call MPI_Win_attach(window, from, size, code)
    case (F_DETACH)
      call MPI_Win_detach(window, from, code)
    case (F_FREE)
      call MPI_Win_free(window, code)
    case (F_SET_INFO)
      call MPI_Win_set_info(window, info, code)
    case (F_GET_INFO)
      call MPI_Win_get_info(window, info, code)
    case (F_SET_NAME)
      call set_name(window, c%origin%address, int(size), code)
    case (F_GET_NAME)
      call get_name(window, c%result%address, size, code)
    case (F_GET_GROUP)
      call MPI_Win_get_group(window, group, code)
    case (F_GET_ATTR)
      call MPI_Win_get_attr(window, keys(c%count), size, flag, code)
    case default
      if (.not. c%large) then
#define COUNT_KIND kind(0)
#define UNIT_KIND kind(0)
#include "counted.inc"
#ifdef LARGE_COUNTS
      else
#undef COUNT_KIND
#undef UNIT_KIND
#define COUNT_KIND MPI_COUNT_KIND
#define UNIT_KIND MPI_ADDRESS_KIND
#include "counted.inc"
#endif
      end if
    end select

    c%size = size
    c%window = window%MPI_VAL
    c%group = group%MPI_VAL
    c%info = info%MPI_VAL
    c%request = request%MPI_VAL
    c%flag = flag
  end function

end module
