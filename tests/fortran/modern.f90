! mpi_f08: typed handles, keywords, large counts and callbacks.
module modern_callbacks
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use mpi_f08
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: wide = 2_8**40
  integer(MPI_ADDRESS_KIND) :: deleted = 0, freed = 0
  type(MPI_Win) :: blamed = MPI_WIN_NULL
  type(MPI_Datatype) :: triple

contains

  subroutine add_triples(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer(MPI_COUNT_KIND) :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: in(:, :), inout(:, :)

    call check(datatype == triple, 'an operation gets its datatype')
    call c_f_pointer(invec, in, [3_8, len])
    call c_f_pointer(inoutvec, inout, [3_8, len])
    inout = inout + in
  end subroutine

  subroutine add_state(oldtype, keyval, extra_state, in, out, flag, ierror)
    type(MPI_Datatype) :: oldtype
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: extra_state, in, out
    logical :: flag

    out = in + extra_state
    flag = oldtype == triple .and. keyval /= MPI_KEYVAL_INVALID
    ierror = merge(MPI_ERR_OTHER, MPI_SUCCESS, in < 0)
  end subroutine

  subroutine note_deletion(datatype, keyval, value, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, extra_state

    call check(datatype /= MPI_DATATYPE_NULL .and. keyval /= MPI_KEYVAL_INVALID .and. extra_state == wide, 'deleting')
    deleted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_window(win, error_code)
    type(MPI_Win) :: win
    integer :: error_code

    if (error_code /= MPI_SUCCESS) blamed = win
  end subroutine

  subroutine query(extra_state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    type(MPI_Status) :: status
    integer :: ierror

    status%MPI_TAG = 9
    call MPI_Status_set_elements(status, MPI_BYTE, extra_state, ierror)
  end subroutine

  subroutine release(extra_state, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror

    freed = extra_state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(extra_state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    logical :: complete
    integer :: ierror

    ierror = merge(MPI_ERR_OTHER, MPI_SUCCESS, complete .and. extra_state == wide)
  end subroutine
end module

program modern
  use modern_callbacks
  implicit none
  integer :: rank, ranks, ierror

  call MPI_Init()
  call MPI_Comm_rank(rank=rank, comm=MPI_COMM_WORLD)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
  call MPI_Type_contiguous(3, MPI_INTEGER, triple)
  call MPI_Type_commit(triple)
  call handles()
  call large_counts()
  call operations()
  call attributes()
  call error_handlers()
  call generalized_requests()
  call buffers()
  call MPI_Type_free(triple)
  call MPI_Finalize()

contains

  subroutine handles()
    use mpi, only: old_world => MPI_COMM_WORLD, old_ignore => MPI_STATUS_IGNORE, old_probe => MPI_Probe
    class(*), allocatable :: anything
    type(MPI_Status) :: status
    integer :: numbers(MPI_STATUS_SIZE)

    call check(MPI_COMM_WORLD%MPI_VAL == old_world .and. MPI_COMM_WORLD /= MPI_COMM_SELF, 'handles are integers')
    call check(all(([MPI_SUM, MPI_MAX] == MPI_MAX) .eqv. [.false., .true.]), 'comparing is elemental')
    allocate (anything, source=MPI_COMM_SELF)
    select type (anything)
    type is (integer)
      call check(.false., 'a handle in a polymorphic variable')
    end select
    call old_probe(MPI_PROC_NULL, 0, old_world, old_ignore, ierror)
    call MPI_Probe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, status)
    call MPI_Status_f082f(status, numbers)
    numbers(MPI_TAG) = 5
    call MPI_Status_f2f08(numbers, status)
    call check(numbers(MPI_SOURCE) == MPI_PROC_NULL .and. status%MPI_TAG == 5, 'the forms of a status')
    call check(MPI_STATUS_IGNORE%MPI_SOURCE /= MPI_PROC_NULL, 'MPI_STATUS_IGNORE is not written')
  end subroutine

  subroutine large_counts()
    type(MPI_Datatype) :: huge_type
    integer(MPI_COUNT_KIND) :: size, lb, counts(ranks)
    integer :: small, all_ranks(ranks), i

    call MPI_Type_contiguous(wide, MPI_BYTE, huge_type)
    call MPI_Type_size(huge_type, size)
    call MPI_Type_size(huge_type, small)
    call check(size == wide .and. small == MPI_UNDEFINED, 'a large size')
    call MPI_Type_get_extent(huge_type, lb, size)
    call check(size == wide .and. lb == 0, 'a large extent')
    call MPI_Type_free(huge_type)
    counts = 1
    call MPI_Allgatherv(rank, 1_8, MPI_INTEGER, all_ranks, counts, [(int(ranks - i, 8), i=1, ranks)], MPI_INTEGER, &
                        MPI_COMM_WORLD)
    call check(all(all_ranks == [(ranks - i, i=1, ranks)]), 'arrays of large counts')
    call MPI_Send(rank, -wide, MPI_INTEGER, 0, 0, MPI_COMM_SELF, ierror)
    call check_error(ierror, MPI_ERR_COUNT, 'count is -1099511627776')
  end subroutine

  subroutine operations()
    type(MPI_Op) :: op
    integer :: values(6)

    values = [1, 2, 3, 4, 5, 6]
    call MPI_Op_create_c(add_triples, .true., op)
    call MPI_Allreduce(MPI_IN_PLACE, values, 2, triple, op, MPI_COMM_WORLD)
    call check(all(values == ranks * [1, 2, 3, 4, 5, 6]), 'an operation')
    call MPI_Op_free(op)
  end subroutine

  subroutine attributes()
    type(MPI_Datatype) :: copy
    integer(MPI_ADDRESS_KIND) :: value
    integer :: key, same, none
    logical :: flag

    call MPI_Type_create_keyval(add_state, note_deletion, key, wide)
    call MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, same, wide)
    call MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, none, wide)
    call MPI_Type_set_attr(triple, key, 1_8)
    call MPI_Type_set_attr(triple, same, -wide)
    call MPI_Type_set_attr(triple, none, 3_8)
    call MPI_Type_dup(triple, copy)
    call MPI_Type_get_attr(copy, same, value, flag)
    call check(flag .and. value == -wide, 'MPI_TYPE_DUP_FN')
    call MPI_Type_get_attr(copy, none, value, flag)
    call check(.not. flag, 'MPI_TYPE_NULL_COPY_FN')
    call MPI_Type_free(copy)
    call check(deleted == wide + 1, 'copying and deleting')
    call MPI_Type_set_attr(triple, key, -1_8)
    call MPI_Type_dup(triple, copy, ierror)
    call check(deleted == 1 .and. ierror == MPI_ERR_OTHER, 'a callback fails')
    call MPI_Comm_set_attr(MPI_COMM_SELF, key, 1_8, ierror)
    call check_error(ierror, MPI_ERR_KEYVAL, 'MPI_Comm_set_attr: keyval is')
    call MPI_Type_free_keyval(key)
    call MPI_Type_free_keyval(same)
    call MPI_Type_free_keyval(none)
  end subroutine

  subroutine error_handlers()
    type(MPI_Win) :: window
    type(MPI_Errhandler) :: handler

    call MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, window)
    call MPI_Win_create_errhandler(note_window, handler)
    call MPI_Win_set_errhandler(window, handler)
    call MPI_Win_unlock(0, window)
    call check(blamed == window, 'a handler hears of an error, also without ierror')
    call MPI_Errhandler_free(handler)
    call MPI_Win_free(window)
  end subroutine

  subroutine generalized_requests()
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    integer(MPI_COUNT_KIND) :: count
    integer(MPI_ADDRESS_KIND), volatile :: state

    state = wide
    call MPI_Grequest_start(query, release, cancel, state, request)
    state = 0
    call MPI_Cancel(request, ierror)
    call check(ierror == MPI_SUCCESS, 'cancelling an active request')
    call MPI_Grequest_complete(request)
    call MPI_Cancel(request, ierror)
    call check(ierror == MPI_ERR_OTHER, 'cancelling a complete request')
    call MPI_Wait(request, status)
    call MPI_Get_count(status, MPI_BYTE, count)
    call check(status%MPI_TAG == 9 .and. count == wide .and. freed == wide .and. state == 0, 'the state is a value')
  end subroutine

  subroutine buffers()
    use, intrinsic :: iso_c_binding, only: c_associated, c_loc
    type(c_ptr) :: address
    integer, target :: room(200)
    integer :: bytes

    call MPI_Buffer_attach(room, 800)
    call MPI_Buffer_detach(address, bytes)
    call check(c_associated(address, c_loc(room)), 'a detached buffer')
    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
    call MPI_Bsend(rank, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
    call MPI_Recv(room, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
    call MPI_Buffer_detach(address, bytes)
    call check(c_associated(address, c_loc(MPI_BUFFER_AUTOMATIC)) .and. room(1) == rank, 'MPI_BUFFER_AUTOMATIC')
    call MPI_F_sync_reg(room)
    call MPI_Sizeof(room, bytes)
    call check(bytes == 4, 'MPI_Sizeof')
  end subroutine
end program
