! MPI-IO: names, offsets, array sections in split calls, and the callbacks of a data representation.
module negated
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use mpi_f08
  implicit none
  type(MPI_File) :: blamed = MPI_FILE_NULL

contains

  ! The file has each integer times the state.
  subroutine write_scaled(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer, pointer :: user(:), file(:)

    call c_f_pointer(userbuf, user, [position + count])
    call c_f_pointer(filebuf, file, [count])
    file = int(extra_state) * user(position + 1:)
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine

  subroutine extent_in_file(datatype, extent, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, extra_state
    integer :: ierror

    call check(extra_state == -1, 'the state of a representation')
    call MPI_Type_size(datatype, extent, ierror)
  end subroutine

  subroutine note_file(file, error_code)
    type(MPI_File) :: file
    integer :: error_code

    if (error_code /= MPI_SUCCESS) blamed = file
  end subroutine
end module

program files
  use negated
  implicit none
  integer, parameter :: n = 4
  integer, asynchronous :: table(3, n)
  character(100) :: name
  character(MPI_MAX_DATAREP_STRING) :: datarep
  type(MPI_File) :: file
  type(MPI_Datatype) :: etype, filetype
  type(MPI_Errhandler) :: handler
  type(MPI_Info) :: info
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  integer(MPI_OFFSET_KIND) :: start
  integer :: rank, count, i
  logical :: flag

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  write (name, '(a, i0)') 'fortran-file-', int(1d6 * MPI_Wtime(), 8)
  call MPI_Bcast(name, len(name), MPI_CHARACTER, 0, MPI_COMM_WORLD)
  call MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL)
  call MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &
                     file)
  inquire (file=name, exist=flag)
  call check(flag, 'the name has no padding')
  call MPI_File_get_info(file, info)
  call MPI_Info_get(info, 'filename', len(datarep), datarep, flag)
  call check(flag .and. datarep == name, 'the name is kept as it was given')
  call MPI_Info_free(info)

  table = reshape([(100 * rank + i, i=1, 3 * n)], shape(table))
  call MPI_File_set_view(file, 4_8 * n * rank, MPI_INTEGER, MPI_INTEGER, 'external32  ', MPI_INFO_NULL)
  call MPI_File_get_view(file, start, etype, filetype, datarep)
  call check(start == 4 * n * rank .and. etype == MPI_INTEGER .and. datarep == 'external32', 'the view')
  call MPI_File_write_all_begin(file, table(1, :), n, MPI_INTEGER)
  call MPI_File_write_all_end(file, table(1, :), status)
  call MPI_File_read_at_all_begin(file, 0_8, table(2, :), int(n, 8), MPI_INTEGER)
  call MPI_File_read_at_all_end(file, table(2, :), status)
  call MPI_Get_count(status, MPI_INTEGER, count)
  call MPI_File_iread_at(file, 0_8, table(3, n:1:-1), n, MPI_INTEGER, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call check(count == n .and. all(table(2, :) == table(1, :)) .and. all(table(3, n:1:-1) == table(1, :)), 'sections')

  call MPI_Register_datarep('negated', MPI_CONVERSION_FN_NULL, write_scaled, extent_in_file, -1_8)
  call MPI_File_set_view(file, 4_8 * n * rank, MPI_INTEGER, MPI_INTEGER, 'negated', MPI_INFO_NULL)
  call MPI_File_write_at(file, 0_8, table(:, 1), 3, MPI_INTEGER, MPI_STATUS_IGNORE)
  call MPI_File_read_at(file, 0_8, table(:, 2), 3, MPI_INTEGER, MPI_STATUS_IGNORE)
  call check(all(table(:, 2) == -table(:, 1)), 'a data representation')

  call MPI_File_create_errhandler(note_file, handler)
  call MPI_File_set_errhandler(file, handler)
  call MPI_Errhandler_free(handler)
  call MPI_File_write(file, table(1, :), n + 1, MPI_INTEGER, status, i)
  call check_error(i, MPI_ERR_BUFFER, 'MPI_File_write: buf is an array section')
  call check(blamed == file, 'the handler of a file')
  call MPI_File_close(file)
  call check(file == MPI_FILE_NULL, 'a closed file')
  call MPI_Finalize()
end program
