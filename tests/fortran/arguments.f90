! With the module mpi: the arguments that differ between Fortran and C.
program arguments
  use mpi
  implicit none
  integer :: rank, ranks, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(comm=MPI_COMM_WORLD, size=ranks, ierror=ierror)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, ierror)
  call any_buffer()
  call info_strings()
  call names()
  call logicals()
  call indices(5)
  call indices(500)
  call arrays_of_datatypes()
  call weights()
  call addresses()
  call sizes()
  call MPI_Finalize(ierror)

contains

  subroutine any_buffer()
    real(8) :: plane(2, 3)
    character(5) :: word
    logical :: flag

    plane = rank
    word = merge('hello', '     ', rank == 0)
    flag = rank == 0
    call MPI_Bcast(plane(1, 2), 2, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierror)
    call MPI_Bcast(word, 5, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierror)
    call MPI_Allreduce(MPI_IN_PLACE, flag, 1, MPI_LOGICAL, MPI_LOR, MPI_COMM_WORLD, ierror)
    call check(all(nint(plane(1, :)) == [rank, 0, rank]) .and. word == 'hello' .and. flag, 'buffers of any type')
  end subroutine

  subroutine info_strings()
    character(8) :: value
    character(MPI_MAX_INFO_KEY) :: key
    integer :: info, length
    logical :: flag

    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, '  key  ', ' a b c   ', ierror)
    call MPI_Info_get_nthkey(info, 0, key, ierror)
    call check(key == 'key', 'blanks around a key are dropped')
    value = 'xxxxxxxx'
    call MPI_Info_get(info, 'other', 8, value, flag, ierror)
    call check(.not. flag .and. value == 'xxxxxxxx', 'a missing key leaves the value')
    call MPI_Info_get(info, 'key', huge(0), value, flag, ierror)
    call check(flag .and. value == 'a b c', 'a value is padded')
    call MPI_Info_get(info, 'key', 3, value, flag, ierror)
    call check(value == 'a b', 'a value is cut')
    length = 0
    call MPI_Info_get_string(info, 'key', length, value, flag, ierror)
    call check(length == 5 .and. value == 'a b', 'asking for the length')
    call MPI_Info_get_string(info, 'key', length, value, flag, ierror)
    call check(length == 5 .and. value == 'a b c', 'a length does not count a terminator')
    length = 100
    value = 'xxxxxxxx'
    call MPI_Info_get_string(info, 'key', length, value(:3), flag, ierror)
    call check(length == 5 .and. value == 'a bxxxxx', 'nothing is written past a string')
    call MPI_Info_get(info, 'key', -1, value, flag, ierror)
    call check_error(ierror, MPI_ERR_ARG, 'valuelen is -1')
    call MPI_Info_set(info, repeat('k', MPI_MAX_INFO_KEY), repeat('v', MPI_MAX_INFO_VAL), ierror)
    call MPI_Info_get_nthkey(info, 1, key, ierror)
    call MPI_Info_get_valuelen(info, key, length, flag, ierror)
    call check(flag .and. length == MPI_MAX_INFO_VAL, 'the longest key and value')
    call MPI_Info_free(info, ierror)
    call MPI_Info_create_env(info, ierror)
    call MPI_Info_get(info, 'command', len(key), key, flag, ierror)
    call check(flag .and. index(key, 'arguments') > 0, 'the command')
    call MPI_Info_free(info, ierror)
  end subroutine

  subroutine names()
    character(MPI_MAX_OBJECT_NAME) :: name
    integer :: session, length

    call MPI_Comm_set_name(MPI_COMM_WORLD, ' my world  ', ierror)
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierror)
    call check(name == ' my world' .and. length == 9, 'a name keeps its leading blanks')
    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session, ierror)
    length = len(name)
    call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, name, ierror)
    call check(name(:6) == 'mpi://' .and. length == len_trim(name), 'the name of a process set')
    call MPI_Session_finalize(session, ierror)
  end subroutine

  subroutine logicals()
    integer :: grid, line, dims(2), coords(2), info, length
    logical :: periods(2), yes, no, is_set
    character(4) :: value

    call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.false., .true.], .false., grid, ierror)
    call MPI_Cart_get(grid, 2, dims, periods, coords, ierror)
    call check(all(periods .eqv. [.false., .true.]) .and. coords(1) == rank, 'periods')
    call MPI_Cart_sub(grid, [.false., .true.], line, ierror)
    call MPI_Comm_size(line, length, ierror)
    call check(length == 1, 'remain_dims')
    call MPI_Comm_free(line, ierror)
    call MPI_Comm_free(grid, ierror)

    call MPI_Abi_get_fortran_booleans(storage_size(yes) / 8, yes, no, is_set, ierror)
    call check(is_set .and. all(transfer([yes, no], [0]) == transfer([.true., .false.], [0])), 'the booleans')
    call MPI_Abi_set_fortran_booleans(4, .true., .false., ierror)
    call check_error(ierror, MPI_ERR_ABI, 'are set already')
    call MPI_Abi_get_fortran_booleans(3, yes, no, is_set, ierror)
    call check_error(ierror, MPI_ERR_ARG, 'logical_size is 3')
    call MPI_Abi_get_fortran_info(info, ierror)
    call MPI_Info_get(info, 'mpi_real_size', len(value), value, is_set, ierror)
    read (value, *) length
    call check(length == storage_size(1.0) / 8, 'the size of a real')
    call MPI_Abi_set_fortran_info(info, ierror)
    call check_error(ierror, MPI_ERR_ABI, 'are set already')
    call MPI_Info_free(info, ierror)
  end subroutine

  subroutine indices(count)
    integer, intent(in) :: count
    integer :: requests(count), found(count), statuses(MPI_STATUS_SIZE, count), number, i
    logical :: flag

    do i = 1, count
      call MPI_Irecv(MPI_BOTTOM, 0, MPI_INTEGER, 0, i, MPI_COMM_SELF, requests(i), ierror)
    end do
    call MPI_Testany(count, requests, number, flag, MPI_STATUS_IGNORE, ierror)
    call check(.not. flag .and. number == MPI_UNDEFINED, 'no index')
    call MPI_Ssend(MPI_BOTTOM, 0, MPI_INTEGER, 0, 1, MPI_COMM_SELF, ierror)
    call MPI_Waitany(count, requests, index=number, status=MPI_STATUS_IGNORE, ierror=ierror)
    call check(number == 1 .and. requests(1) == MPI_REQUEST_NULL, 'the first index')
    call MPI_Ssend(MPI_BOTTOM, 0, MPI_INTEGER, 0, 3, MPI_COMM_SELF, ierror)
    call MPI_Ssend(MPI_BOTTOM, 0, MPI_INTEGER, 0, count, MPI_COMM_SELF, ierror)
    call MPI_Waitsome(count, requests, number, found, statuses, ierror)
    call check(number == 2 .and. all(found(:2) == [3, count]) .and. all(statuses(MPI_TAG, :2) == found(:2)), 'indices')
    do i = 1, count
      if (requests(i) /= MPI_REQUEST_NULL) call MPI_Cancel(requests(i), ierror)
    end do
    call MPI_Waitall(count, requests, MPI_STATUSES_IGNORE, ierror)
    call MPI_Waitsome(count, requests, number, found, MPI_STATUSES_IGNORE, ierror)
    call check(number == MPI_UNDEFINED .and. all(requests == MPI_REQUEST_NULL), 'no request is active')
    call MPI_Waitall(-1, requests, MPI_STATUSES_IGNORE, ierror)
    call check_error(ierror, MPI_ERR_COUNT, 'count is -1')
  end subroutine

  subroutine arrays_of_datatypes()
    integer :: pair, types(3), integers(3), request, i
    integer :: ones(ranks), places(ranks), each(ranks), one_type(1)
    integer, asynchronous :: values(ranks)
    integer(MPI_ADDRESS_KIND) :: offsets(2)

    call MPI_Type_create_struct(2, [1, 1], [0_8, 8_8], [MPI_INTEGER, MPI_REAL8], pair, ierror)
    types = -1
    call MPI_Type_get_contents(pair, 3, 2, 3, integers, offsets, types, ierror)
    call check(all(types == [MPI_INTEGER, MPI_REAL8, -1]), 'the contents of a type')
    call MPI_Type_free(pair, ierror)

    call MPI_Type_dup(MPI_INTEGER, pair, ierror)
    ones = 1
    each = pair
    places = [(4 * i, i=0, ranks - 1)]
    values = 10 * rank + places / 4
    one_type = MPI_DATATYPE_NULL
    call MPI_Alltoallw_init(MPI_IN_PLACE, ones, places, one_type, values, ones, places, each, MPI_COMM_WORLD, &
                            MPI_INFO_NULL, request, ierror)
    call MPI_Start(request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call check(all(values == 10 * places / 4 + rank), 'MPI_Alltoallw_init in place')
    call MPI_Request_free(request, ierror)
    call MPI_Type_free(pair, ierror)
    call MPI_Alltoallw(values, ones, places, each, values, ones, places, each, MPI_COMM_NULL, ierror)
    call check_error(ierror, MPI_ERR_COMM, 'MPI_Alltoallw: comm is MPI_COMM_NULL')
  end subroutine

  subroutine weights()
    integer :: graph, indegree, outdegree, left(1), right(1), got
    logical :: weighted

    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, left, MPI_UNWEIGHTED, 1, right, MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, indegree, outdegree, weighted, ierror)
    call MPI_Neighbor_alltoallw(rank, [1], [0_8], [MPI_INTEGER], got, [1], [0_8], [MPI_INTEGER], graph, ierror)
    call check(.not. weighted .and. got == left(1), 'MPI_UNWEIGHTED')
    call MPI_Comm_free(graph, ierror)
    call MPI_Dist_graph_create(MPI_COMM_WORLD, 0, left, left, left, MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, .false., graph, &
                               ierror)
    call MPI_Dist_graph_neighbors_count(graph, indegree, outdegree, weighted, ierror)
    call check(weighted, 'MPI_WEIGHTS_EMPTY')
    call MPI_Comm_free(graph, ierror)
  end subroutine

  subroutine addresses()
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    type(c_ptr) :: pointer
    integer(MPI_ADDRESS_KIND) :: address, value
    integer, pointer :: array(:)
    integer :: window, room(200), bytes
    logical :: flag

    call MPI_Alloc_mem(40_8, MPI_INFO_NULL, pointer, ierror)
    call c_f_pointer(pointer, array, [10])
    call MPI_Free_mem(array, ierror)
    call check(ierror == MPI_SUCCESS, 'memory as a pointer')
    call MPI_Win_allocate(40_8, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, window, ierror)
    call MPI_Win_get_attr(window, MPI_WIN_BASE, value, flag, ierror)
    call check(flag .and. value == address, 'MPI_WIN_BASE')
    call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, flag, ierror)
    call check(flag .and. value == 40, 'MPI_WIN_SIZE')
    call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, value, flag, ierror)
    call check(flag .and. value == 4, 'MPI_WIN_DISP_UNIT')
    call MPI_Win_free(window, ierror)
    call MPI_Get_address(MPI_BOTTOM, address, ierror)
    call check(address == 0, 'the address of MPI_BOTTOM')
    call MPI_Buffer_attach(room, 800, ierror)
    window = 7
    call MPI_Buffer_detach(window, bytes, ierror)
    call check(window == 7 .and. bytes == 800, 'a detached address is not stored')
  end subroutine

  subroutine sizes()
    complex(8) :: plane(2, 2)
    integer :: bytes

    plane = 0
    call MPI_Sizeof(plane, bytes, ierror)
    call check(bytes == 16, 'the size of an element')
    call MPI_Sizeof(1_2, bytes, ierror)
    call check(bytes == 2 .and. .not. MPI_SUBARRAYS_SUPPORTED, 'the size of a scalar')
  end subroutine
end program
