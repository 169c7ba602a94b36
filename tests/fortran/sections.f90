! mpi_f08 treats an array section as a contiguous copy of it would be treated, in every kind of call.
program sections
  use mpi_f08
  implicit none
  integer, parameter :: n = 6
  integer :: rank, ranks, left, right, ierror

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  call check(MPI_SUBARRAYS_SUPPORTED .and. MPI_ASYNC_PROTECTS_NONBLOCKING, 'the constants')
  call random_sections()
  call components()
  call pointed_components()
  call collectives()
  call lasting_collectives()
  call partitions()
  call windows()
  call packing()
  call refusals()
  call MPI_Finalize()

contains

  ! The same numbers with any compiler.
  integer function random(limit)
    integer, intent(in) :: limit
    integer(8), save :: state = 1

    state = modulo(state * 48271, 2147483647_8)
    random = 1 + int(modulo(state, int(limit, 8)))
  end function

  ! Compares a section, as the buffer of either side, with a copy of it.
  subroutine compare(section, count, datatype)
    integer, asynchronous :: section(:, :, :)
    integer, intent(in) :: count
    type(MPI_Datatype), intent(in) :: datatype
    integer, asynchronous :: copy(size(section)), expected(n**3), got(n**3)
    type(MPI_Request) :: request
    integer :: i

    copy = pack(section, .true.)
    expected = 0
    got = 0
    call MPI_Sendrecv(copy, count, datatype, 0, 0, expected, n**3, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
    call MPI_Irecv(got, n**3, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request)
    call MPI_Send(section, count, datatype, 0, 0, MPI_COMM_SELF, ierror)
    call check(ierror == MPI_SUCCESS, 'a section can be sent')
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(got == expected), 'sending a section')

    call MPI_Type_size(datatype, i)
    got = -got
    call MPI_Sendrecv(got, count * i / 4, MPI_INTEGER, 0, 0, copy, count, datatype, 0, 0, MPI_COMM_SELF, &
                      MPI_STATUS_IGNORE)
    call MPI_Irecv(section, count, datatype, 0, 0, MPI_COMM_SELF, request)
    call MPI_Send(got, count * i / 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(pack(section, .true.) == copy), 'receiving into a section')

    call MPI_Iallreduce(section, expected, size(section), MPI_INTEGER, MPI_SUM, MPI_COMM_SELF, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(expected(:size(copy)) == copy), 'staging a section')
    call MPI_Allreduce(abs(copy), section, size(section), MPI_INTEGER, MPI_SUM, MPI_COMM_SELF)
  end subroutine

  subroutine random_sections()
    integer, parameter :: extents(5) = [1, 2, 3, 3, 2]
    integer, asynchronous :: cube(n, n, n)
    type(MPI_Datatype) :: types(5)
    integer :: original(n, n, n), first(3), last(3), step(3), round, which, i

    types(1:2) = [MPI_INTEGER, MPI_2INTEGER]
    call MPI_Type_vector(2, 1, 2, MPI_INTEGER, types(3))
    call MPI_Type_indexed(2, [1, 2], [2, 0], MPI_INTEGER, types(4))
    call MPI_Type_create_resized(MPI_INTEGER, 0_8, 8_8, types(5))
    do i = 3, 5
      call MPI_Type_commit(types(i))
    end do
    original = reshape([(i, i=1, n**3)], shape(original))
    cube = original
    do round = 1, 3000
      do i = 1, 3
        first(i) = merge(1, random(n), random(2) == 1)
        last(i) = merge(n, random(n), random(2) == 1)
        step(i) = sign(merge(1, random(3), random(2) == 1), last(i) - first(i))
      end do
      which = random(size(types))
      i = product((last - first) / step + 1) / extents(which)
      call compare(cube(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3)), &
                   merge(i, random(i + 1) - 1, random(2) == 1), types(which))
      call check(all(cube == original), 'nothing outside the section has changed')
    end do
    do i = 3, 5
      call MPI_Type_free(types(i))
    end do
  end subroutine

  subroutine components()
    type particle
      sequence
      real(8) :: mass
      integer :: id
    end type
    type(particle), asynchronous :: sent(n), got(n)
    character(4), asynchronous :: words(3)
    type(MPI_Request) :: requests(2)
    type(MPI_Datatype) :: whole
    integer :: i, round

    got = particle(0.5d0, 0)
    call MPI_Recv_init(got%id, n, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Send_init(sent(n:1:-1)%id, n, MPI_INTEGER, right, 0, MPI_COMM_WORLD, requests(2))
    do round = 1, 2
      sent = [(particle(i, 100 * rank + round * i), i=1, n)]
      call MPI_Startall(2, requests)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
      call check(all(got%id == [(100 * left + round * i, i=n, 1, -1)]) .and. all(got%mass < 1), 'a component')
    end do
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))

    call MPI_Type_create_struct(2, [1, 1], [0_8, 8_8], [MPI_REAL8, MPI_INTEGER], whole)
    call MPI_Type_commit(whole)
    call MPI_Isendrecv(sent(::2), 3, whole, 0, 0, got(2::2), 3, whole, 0, 0, MPI_COMM_SELF, requests(1))
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call check(all(got(2::2)%id == sent(::2)%id) .and. all(nint(2 * got%mass) == [1, 2, 1, 6, 1, 10]), 'structures')
    call MPI_Type_free(whole)

    words = '....'
    call MPI_Irecv(words(:)(2:3), 6, MPI_CHARACTER, 0, 0, MPI_COMM_SELF, requests(1))
    call MPI_Send('abcdef', 6, MPI_CHARACTER, 0, 0, MPI_COMM_SELF)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call check(all(words == ['.ab.', '.cd.', '.ef.']), 'substrings')
  end subroutine

  ! Where gfortran cannot see what a pointer is associated with, it makes no copy, even for a blocking call.
  subroutine exchange_through(masses)
    real(8), pointer :: masses(:)
    real(8) :: got(n)
    integer :: i

    call MPI_Sendrecv(masses, n, MPI_REAL8, 0, 0, got, n, MPI_REAL8, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
    call check(all(nint(got) == [(i, i=1, n)]), 'sending through a pointer to a component')
    call MPI_Allreduce(MPI_IN_PLACE, masses, n, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)
    got = 0
    call MPI_Sendrecv(got, n / 2, MPI_REAL8, 0, 0, masses(::2), n / 2, MPI_REAL8, 0, 0, MPI_COMM_SELF, &
                      MPI_STATUS_IGNORE)
  end subroutine

  subroutine pointed_components()
    type particle
      real(8) :: before, mass, after
    end type
    type(particle), target :: particles(n)
    real(8), pointer :: masses(:)
    integer :: i

    particles = [(particle(-1, i, -2), i=1, n)]
    masses => particles%mass
    call exchange_through(masses)
    call check(all(nint(particles%mass) == [(modulo(i + 1, 2) * i * ranks, i=1, n)]), 'receiving through such a pointer')
    call check(all(nint(particles%before) == -1) .and. all(nint(particles%after) == -2), 'the other components')
  end subroutine

  subroutine collectives()
    integer :: table(3, ranks), i

    table = rank
    call MPI_Allreduce(table(1, :), table(2, :), ranks, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
    call MPI_Allgatherv(rank, 1, MPI_INTEGER, table(3, :), [(1, i=1, ranks)], [(ranks - i, i=1, ranks)], MPI_INTEGER, &
                        MPI_COMM_WORLD)
    call check(all(table(1, :) == rank) .and. all(table(2, :) == ranks - 1), 'a reduction')
    call check(all(table(3, :) == [(ranks - i, i=1, ranks)]), 'blocks')
  end subroutine

  subroutine lasting_collectives()
    real(8), asynchronous :: table(2, n)
    type(MPI_Request) :: request
    logical :: flag
    integer :: round

    table = 1
    call MPI_Iallreduce(MPI_IN_PLACE, table(1, :), n - 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, request)
    table(1, n) = -7
    flag = .false.
    do while (.not. flag)
      call MPI_Request_get_status(request, flag, MPI_STATUS_IGNORE)
    end do
    call check(all(nint(table(1, :n - 1)) == ranks) .and. all(nint(table(2, :)) == 1), 'a nonblocking reduction')
    call check(nint(table(1, n)) == -7, 'the rest of the section stays the program''s')
    table = 0
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(nint(table) == 0), 'the result arrives once')

    call MPI_Allreduce_init(table(1, :), table(2, :), n, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, request)
    do round = 1, 3
      table(1, :) = round / 2
      table(2, :) = -1
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call check(all(nint(table(2, :)) == round / 2 * ranks), 'a persistent reduction')
    end do
    call MPI_Request_free(request)
    call MPI_Ibcast(table(1, :), n, MPI_REAL8, 5, MPI_COMM_SELF, request, ierror)
    call check_error(ierror, MPI_ERR_ROOT, 'root is 5')
  end subroutine

  subroutine partitions()
    integer, asynchronous :: sent(n, 3), got(2, 12)
    type(MPI_Request) :: requests(2)
    integer :: i

    got = 0
    call MPI_Psend_init(sent(2:5, :), 3, 4_8, MPI_INTEGER, right, 0, MPI_COMM_WORLD, MPI_INFO_NULL, requests(1))
    call MPI_Precv_init(got(2, :), 2, 6, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_INFO_NULL, requests(2))
    call MPI_Startall(2, requests)
    sent = reshape([(i, i=1, 3 * n)], shape(sent))
    call MPI_Pready_range(0, 2, requests(1))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(got(2, :) == pack(sent(2:5, :), .true.)) .and. all(got(1, :) == 0), 'partitions')
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))
    call MPI_Psend_init(sent(2:5, :), 4, 3, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, requests(1), ierror)
    call check_error(ierror, MPI_ERR_BUFFER, 'not evenly spaced')
  end subroutine

  subroutine windows()
    integer, asynchronous :: memory(n), table(3, n)
    type(MPI_Win) :: window
    integer :: i

    memory = 100
    table = reshape([(rank + i, i=1, 3 * n)], shape(table))
    call MPI_Win_create(memory, 4_8 * n, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
    call MPI_Win_fence(0, window)
    call MPI_Accumulate(table(1, :), n, MPI_INTEGER, right, 0_8, n, MPI_INTEGER, MPI_SUM, window)
    call MPI_Win_fence(0, window)
    call MPI_Get(table(2, :), n, MPI_INTEGER, right, 0_8, n, MPI_INTEGER, window)
    call MPI_Win_fence(0, window)
    call MPI_Fetch_and_op(table(1, :), table(3, 2:), MPI_INTEGER, right, 0_8, MPI_SUM, window)
    call MPI_Win_fence(0, window)
    call check(all(table(2, :) == 100 + table(1, :)) .and. table(3, 2) == table(2, 1), 'one-sided calls')
    call MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN)
    call MPI_Fetch_and_op(table(1, :), memory, MPI_2INTEGER, right, 0_8, MPI_REPLACE, window, ierror)
    call check_error(ierror, MPI_ERR_BUFFER, 'origin_addr is an array section with a gap inside')
    call MPI_Win_free(window)
  end subroutine

  subroutine packing()
    integer :: table(3, n), position, i

    table = reshape([(i, i=1, 3 * n)], shape(table))
    position = 0
    call MPI_Pack(table(1, :), n, MPI_INTEGER, table(2, :), 4 * n, position, MPI_COMM_SELF)
    position = 0
    call MPI_Unpack(table(2, :), 4 * n, position, table(3, n:1:-1), n, MPI_INTEGER, MPI_COMM_SELF)
    call check(all(table(3, n:1:-1) == table(1, :)), 'packing')
  end subroutine

  subroutine refusals()
    integer, asynchronous :: row(2 * n)
    type(MPI_Request) :: request

    row = 0
    call MPI_Irecv(row(::2), n + 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request, ierror)
    call check_error(ierror, MPI_ERR_BUFFER, 'MPI_Irecv: buf is an array section of 24 bytes, and 7 items')
    call MPI_Send(row(::2), 2, MPI_REAL8, 0, 0, MPI_COMM_SELF, ierror)
    call check_error(ierror, MPI_ERR_TYPE, 'would split a value')
    call MPI_Send(row(::2), 2, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_SELF, ierror)
    call check_error(ierror, MPI_ERR_TYPE, 'MPI_Send: datatype is MPI_DATATYPE_NULL')
    call MPI_Send(row(::2), -1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, ierror)
    call check_error(ierror, MPI_ERR_COUNT, 'count is -1')
    call MPI_Buffer_attach(row(::2), 4 * n, ierror)
    call check_error(ierror, MPI_ERR_BUFFER, 'must be contiguous')
  end subroutine
end program
