! Half an 8-byte ping-pong from C and from each Fortran binding. They take turns in short batches, and each batch is
! compared with C's of the same turn, since the speed of a pair of cores may change from second to second.
!
!   mpiexec -n 2 minimpi-bench-fortran
module ping_pongs
  use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_null_ptr, c_ptr
  implicit none
  integer, parameter :: repeats = 5000
  integer :: rank
  integer(c_int64_t) :: ball

  ! Called like this, with values, these are the calls that C makes.
  interface
    integer(c_int) function c_send(buf, count, datatype, dest, tag, comm) bind(C, name='MPI_Send')
      import
      integer(c_int64_t) :: buf
      integer(c_int), value :: count, dest, tag
      type(c_ptr), value :: datatype, comm
    end function
    integer(c_int) function c_recv(buf, count, datatype, source, tag, comm, status) bind(C, name='MPI_Recv')
      import
      integer(c_int64_t) :: buf
      integer(c_int), value :: count, source, tag
      type(c_ptr), value :: datatype, comm, status
    end function
    type(c_ptr) function c_comm(comm) bind(C, name='MPI_Comm_fromint')
      import
      integer(c_int), value :: comm
    end function
    type(c_ptr) function c_datatype(datatype) bind(C, name='MPI_Type_fromint')
      import
      integer(c_int), value :: datatype
    end function
  end interface

contains

  subroutine from_c()
    use mpi, only: MPI_BYTE, MPI_COMM_WORLD
    type(c_ptr) :: byte, world
    integer :: i, ierror

    byte = c_datatype(MPI_BYTE)
    world = c_comm(MPI_COMM_WORLD)
    do i = 1, repeats
      if (rank == 1) ierror = c_recv(ball, 8, byte, 0, 0, world, c_null_ptr)
      ball = ball + 1
      ierror = c_send(ball, 8, byte, 1 - rank, 0, world)
      if (rank == 0) ierror = c_recv(ball, 8, byte, 1, 0, world, c_null_ptr)
    end do
  end subroutine

  subroutine from_header()
    include 'mpif.h'
    integer :: i, ierror

    do i = 1, repeats
      if (rank == 1) call MPI_Recv(ball, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
      ball = ball + 1
      call MPI_Send(ball, 8, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, ierror)
      if (rank == 0) call MPI_Recv(ball, 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
    end do
  end subroutine

  subroutine from_mpi()
    use mpi
    integer :: i, ierror

    do i = 1, repeats
      if (rank == 1) call MPI_Recv(ball, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
      ball = ball + 1
      call MPI_Send(ball, 8, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, ierror)
      if (rank == 0) call MPI_Recv(ball, 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
    end do
  end subroutine

  subroutine from_mpi_f08()
    use mpi_f08
    integer :: i

    do i = 1, repeats
      if (rank == 1) call MPI_Recv(ball, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
      ball = ball + 1
      call MPI_Send(ball, 8, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD)
      if (rank == 0) call MPI_Recv(ball, 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    end do
  end subroutine

  real(8) function median(values)
    real(8), intent(in) :: values(:)
    integer :: i

    median = minval(values, mask=[(2 * count(values <= values(i)) >= size(values), i=1, size(values))])
  end function
end module

program bindings
  use mpi_f08
  use ping_pongs
  implicit none
  integer, parameter :: turns = 201
  character(*), parameter :: rows(4) = ['latency-c      ', 'latency-mpif.h ', 'latency-mpi    ', 'latency-mpi_f08']
  real(8) :: seconds(turns, size(rows))
  integer :: ranks, turn, row

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (ranks /= 2) error stop 'it takes 2 ranks: run it with mpiexec -n 2'
  do turn = 1, turns
    seconds(turn, :) = [timed(from_c), timed(from_header), timed(from_mpi), timed(from_mpi_f08)]
  end do
  if (rank == 0) then
    print '(a, t22, a15, a12)', 'row', 'median', 'to C'
    do row = 1, size(rows)
      print '(a, t22, f12.3, a, f12.3)', rows(row), 1d6 * median(seconds(:, row)), ' us', &
        median(seconds(:, row) / seconds(:, 1))
    end do
  end if
  call MPI_Finalize()

contains

  real(8) function timed(batch)
    interface
      subroutine batch()
      end subroutine
    end interface

    ball = 0
    call MPI_Barrier(MPI_COMM_WORLD)
    timed = MPI_Wtime()
    call batch()
    timed = (MPI_Wtime() - timed) / (2 * repeats)
    if (ball /= 2 * repeats) error stop 'wrong data arrived'
  end function
end program
