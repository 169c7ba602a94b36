! Heat spreads through a plate that is cut into strips of rows, one for each rank. A row of a Fortran array is not
! contiguous, and mpi_f08 sends and receives it where it is. No heat is lost, which the program checks.
!
!   mpifort heat.f90 -o heat
!   mpiexec -n 4 ./heat
program heat
  use mpi_f08
  implicit none
  integer, parameter :: rows = 16, columns = 32, steps = 200
  real(8), asynchronous :: plate(0:rows + 1, columns)
  real(8) :: total, peak
  type(MPI_Comm) :: ring
  type(MPI_Request) :: requests(4)
  integer :: ranks, rank, above, below, step

  call MPI_Init()
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], periods=[.true.], reorder=.false., comm_cart=ring)
  call MPI_Comm_rank(ring, rank)
  call MPI_Cart_shift(ring, 0, 1, above, below)

  plate = 0
  if (rank == 0) plate(1, 1) = 1000
  do step = 1, steps
    call MPI_Irecv(plate(0, :), columns, MPI_REAL8, above, 0, ring, requests(1))
    call MPI_Irecv(plate(rows + 1, :), columns, MPI_REAL8, below, 1, ring, requests(2))
    call MPI_Isend(plate(rows, :), columns, MPI_REAL8, below, 0, ring, requests(3))
    call MPI_Isend(plate(1, :), columns, MPI_REAL8, above, 1, ring, requests(4))
    call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE)
    plate(1:rows, :) = (plate(0:rows - 1, :) + plate(2:rows + 1, :) + plate(1:rows, :) + &
                        cshift(plate(1:rows, :), 1, dim=2) + cshift(plate(1:rows, :), -1, dim=2)) / 5
  end do

  total = sum(plate(1:rows, :))
  peak = maxval(plate(1:rows, :))
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_REAL8, MPI_SUM, ring)
  call MPI_Allreduce(MPI_IN_PLACE, peak, 1, MPI_REAL8, MPI_MAX, ring)
  if (rank == 0) print '(a, f0.3, a, f0.3)', 'the plate holds ', total, ', and its peak is ', peak
  if (abs(total - 1000) > 1d-6) error stop 'heat was lost'
  call MPI_Comm_free(ring)
  call MPI_Finalize()
end program
