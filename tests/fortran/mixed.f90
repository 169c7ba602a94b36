! Handles, attributes and requests cross between Fortran and mixed.c, which also profiles MPI_Barrier.
program mixed
  use, intrinsic :: iso_c_binding, only: c_int, c_intptr_t
  use mpi_f08
  implicit none
  interface
    integer(c_int) function barriers_seen() bind(C)
      import
    end function
    integer(c_int) function make_key() bind(C)
      import
    end function
    integer(c_intptr_t) function set_pointer(comm, key) bind(C)
      import
      integer(c_int), value :: comm, key
    end function
    integer(c_int) function check_and_free(comm, pointer_key, old_key, value) bind(C)
      import
      integer(c_int), value :: comm, pointer_key, old_key
      integer(c_intptr_t), value :: value
    end function
    subroutine wait_in_c(request, status) bind(C)
      import
      type(MPI_Request) :: request
      type(MPI_Status) :: status
    end subroutine
    subroutine check_ignored(status, statuses) bind(C)
      import
      integer(c_int) :: status(*)
      type(MPI_Status) :: statuses(*)
    end subroutine
  end interface

  call MPI_Init()
  call MPI_Barrier(MPI_COMM_WORLD)
  call PMPI_Barrier(MPI_COMM_WORLD)
  call check(barriers_seen() == 1, 'a profiler in C sees MPI_Barrier, and not PMPI_Barrier')
  call attributes()
  call requests()
  call MPI_Finalize()

contains

  subroutine attributes()
    use mpi, only: MPI_Attr_put, ignored => MPI_STATUS_IGNORE
    integer(MPI_ADDRESS_KIND), parameter :: wide = -2_8**40
    integer(MPI_ADDRESS_KIND) :: address, value
    type(MPI_Comm) :: comm, copy
    integer :: c_key, pointer_key, old_key, ierror
    logical :: flag

    call check_ignored(ignored, MPI_STATUSES_IGNORE)
    call MPI_Comm_dup(MPI_COMM_WORLD, comm)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, pointer_key, 0_8)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, old_key, 0_8)
    c_key = make_key()
    address = set_pointer(comm%MPI_VAL, pointer_key)
    call MPI_Attr_put(comm%MPI_VAL, old_key, -5, ierror)
    call MPI_Comm_set_attr(comm, c_key, wide)
    call MPI_Comm_dup(comm, copy)
    call check(check_and_free(comm%MPI_VAL, pointer_key, old_key, wide) == MPI_COMM_NULL%MPI_VAL, 'C frees a handle')
    call MPI_Comm_get_attr(copy, pointer_key, value, flag)
    call check(flag .and. value == address, 'a pointer is its address')
    call MPI_Comm_get_attr(copy, c_key, value, flag)
    call check(flag .and. value == wide, 'an integer stays one when C copies it')
    call check(check_and_free(copy%MPI_VAL, pointer_key, old_key, wide) == MPI_COMM_NULL%MPI_VAL, 'the copy')
    call MPI_Comm_free_keyval(c_key)
    call MPI_Comm_free_keyval(pointer_key)
    call MPI_Comm_free_keyval(old_key)
  end subroutine

  subroutine requests()
    integer, asynchronous :: row(6)
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    integer :: ranks

    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    row = 1
    call MPI_Iallreduce(MPI_IN_PLACE, row(::2), 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request)
    call wait_in_c(request, status)
    call check(all(row(::2) == ranks) .and. all(row(2::2) == 1), 'a section is filled when C completes its request')
    call MPI_Irecv(row, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, request)
    call wait_in_c(request, status)
    call check(request == MPI_REQUEST_NULL .and. status%MPI_SOURCE == MPI_PROC_NULL, 'a status from C')
  end subroutine
end program
