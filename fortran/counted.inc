! The calls that have a form for large counts. COUNT_KIND and UNIT_KIND choose the form.
block
  integer(COUNT_KIND) :: sent, got, count
  integer(UNIT_KIND) :: unit

  sent = int(c%origin%count, COUNT_KIND)
  got = int(c%result%count, COUNT_KIND)
  count = int(c%count, COUNT_KIND)
  unit = int(c%unit, UNIT_KIND)
  select case (c%call)
  case (F_PUT)
    call MPI_Put(from, sent, sent_type, c%rank, disp, count, type, window, code)
  case (F_GET)
    call MPI_Get(to, got, got_type, c%rank, disp, count, type, window, code)
  case (F_ACCUMULATE)
    call MPI_Accumulate(from, sent, sent_type, c%rank, disp, count, type, op, window, code)
  case (F_GET_ACCUMULATE)
    call MPI_Get_accumulate(from, sent, sent_type, to, got, got_type, c%rank, disp, count, type, &
                            op, window, code)
  case (F_RPUT)
    call MPI_Rput(from, sent, sent_type, c%rank, disp, count, type, window, request, code)
  case (F_RGET)
    call MPI_Rget(to, got, got_type, c%rank, disp, count, type, window, request, code)
  case (F_RACCUMULATE)
    call MPI_Raccumulate(from, sent, sent_type, c%rank, disp, count, type, op, window, request, code)
  case (F_RGET_ACCUMULATE)
    call MPI_Rget_accumulate(from, sent, sent_type, to, got, got_type, c%rank, disp, count, type, &
                             op, window, request, code)
  case (F_CREATE)
    call MPI_Win_create(from, size, unit, info, comm, window, code)
  case (F_ALLOCATE)
    call MPI_Win_allocate(size, unit, info, comm, c%result%address, window, code)
  case (F_ALLOCATE_SHARED)
    call MPI_Win_allocate_shared(size, unit, info, comm, c%result%address, window, code)
  case (F_SHARED_QUERY)
    call MPI_Win_shared_query(window, c%rank, size, unit, c%result%address, code)
  end select
  c%unit = unit
end block
