! Each Fortran binding of another library, as far as its ABI differs from C's.
module seen
  implicit none
  integer :: handle = -1, code = -1
end module

subroutine add_integers(in, inout, length, datatype)
  implicit none
  include 'mpif.h'
  integer :: length, datatype, in(length), inout(length)
  if (datatype /= MPI_INTEGER) error stop 'the operation got another datatype'
  inout = inout + in
end subroutine

subroutine note_error(comm, error)
  use seen
  implicit none
  integer :: comm, error
  handle = comm
  code = error
end subroutine

subroutine note_deletion(comm, keyval, value, state, ierror)
  use seen
  implicit none
  include 'mpif.h'
  integer :: comm, keyval, ierror
  integer(MPI_ADDRESS_KIND) :: value, state
  handle = comm
  code = int(value + state)
  ierror = MPI_SUCCESS
end subroutine

subroutine with_header()
  use seen
  implicit none
  include 'mpif.h'
  external :: add_integers, note_error, note_deletion
  interface
    subroutine check_from_c(comm, datatype, ignore, status) bind(C)
      integer :: comm, datatype, ignore(*), status(*)
    end subroutine
  end interface
  integer :: comm, copy, op, handler, key, datatype, extent, ierror, values(2), got(2), requests(2), size
  integer :: status(MPI_STATUS_SIZE)
  integer(MPI_ADDRESS_KIND) :: value
  logical :: flag

  call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
  call MPI_Comm_size(comm, size, ierror)
  values = [1, 2]
  call MPI_Op_create(add_integers, .true., op, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_INTEGER, op, comm, ierror)
  call check(all(values == [size, 2 * size]), 'an operation in place')
  call MPI_Op_free(op, ierror)
  call check(op == MPI_OP_NULL, 'a freed operation')

  call MPI_Irecv(got, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, requests(1), ierror)
  call MPI_Isend(values, 2, MPI_INTEGER, 0, 5, MPI_COMM_SELF, requests(2), ierror)
  call MPI_Wait(requests(1), status, ierror)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  call check(status(MPI_TAG) == 5 .and. all(requests == MPI_REQUEST_NULL) .and. all(got == values), 'requests')
  call check_from_c(comm, MPI_DOUBLE_PRECISION, MPI_STATUS_IGNORE, status)

  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_HOST, value, flag, ierror)
  call check(flag .and. value == MPI_PROC_NULL, 'a predefined attribute')
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, key, 100_MPI_ADDRESS_KIND, ierror)
  call MPI_Comm_set_attr(comm, key, 7_MPI_ADDRESS_KIND, ierror)
  call MPI_Comm_dup(comm, copy, ierror)
  got(1) = copy
  call MPI_Comm_free(copy, ierror)
  call check(handle == got(1) .and. code == 107 .and. copy == MPI_COMM_NULL, 'a copied attribute')
  call MPI_Comm_free_keyval(key, ierror)
  call check(key == MPI_KEYVAL_INVALID, 'a freed key')

  call MPI_Errhandler_create(note_error, handler, ierror)
  call MPI_Errhandler_set(MPI_COMM_SELF, handler, ierror)
  call MPI_Errhandler_free(handler, ierror)
  call MPI_Isend(values, 1, MPI_INTEGER, 0, -5, MPI_COMM_SELF, requests(1), ierror)
  call check(handle == MPI_COMM_SELF .and. code == MPI_ERR_TAG .and. ierror == code, 'a handler')

  call MPI_Type_struct(2, [1, 1], [0, 24], [MPI_REAL, MPI_UB], datatype, ierror)
  call MPI_Type_extent(datatype, extent, ierror)
  call check(extent == 24, 'the functions of MPI-1')
  call MPI_Type_free(datatype, ierror)
  call MPI_Comm_free(comm, ierror)
end subroutine

subroutine with_module()
  use mpi
  implicit none
  character(MPI_MAX_OBJECT_NAME) :: name
  double precision :: reals(3)
  integer :: length, graph, in, out, ierror
  logical :: weighted

  call MPI_Type_get_name(MPI_REAL, name, length, ierror)
  call check(name == 'MPI_REAL' .and. length == 8, 'a name')
  call MPI_Sizeof(reals, length, ierror)
  call check(length == 8, 'the size of an element')
  call MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, [0], MPI_UNWEIGHTED, 1, [0], MPI_UNWEIGHTED, MPI_INFO_NULL, &
                                      .false., graph, ierror)
  call MPI_Dist_graph_neighbors_count(graph, in, out, weighted, ierror)
  call check(in == 1 .and. .not. weighted, 'a graph without weights')
  call MPI_Comm_free(graph, ierror)
  call check(MPI_Wtime() > 0, 'the time')
end subroutine

subroutine with_f08()
  use mpi_f08
  implicit none
  type(MPI_Comm) :: comm
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  integer, asynchronous :: table(2, 3), row(3)
  integer :: size, key, count
  integer(MPI_ADDRESS_KIND) :: value
  logical :: flag

  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 9_MPI_ADDRESS_KIND)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm)
  call MPI_Comm_get_attr(comm, key, value, flag)
  call check(flag .and. value == 9 .and. comm /= MPI_COMM_WORLD, 'a duplicate')
  call MPI_Comm_free_keyval(key)
  call MPI_Comm_size(comm, size)

  table = 1
  call MPI_Allreduce(MPI_IN_PLACE, table(2, :), 3, MPI_INTEGER, MPI_SUM, comm)
  call check(all(table(1, :) == 1) .and. all(table(2, :) == size), 'a section in a collective')
  call MPI_Irecv(row, 3, MPI_INTEGER, 0, 3, MPI_COMM_SELF, request)
  call MPI_Send(table(2, :), 3, MPI_INTEGER, 0, 3, MPI_COMM_SELF)
  call MPI_Wait(request, status)
  call MPI_Get_count(status, MPI_INTEGER, count)
  call check(all(row == size) .and. count == 3 .and. status%MPI_TAG == 3, 'a section in a message')
  call check(request == MPI_REQUEST_NULL, 'a completed request')
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Comm_free(comm)
end subroutine

program bindings
  use mpi_f08
  implicit none
  call MPI_Init()
  call with_header()
  call with_module()
  call with_f08()
  call MPI_Finalize()
end program
