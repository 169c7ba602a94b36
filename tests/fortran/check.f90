! What the Fortran tests share. These are external procedures, so that the test of mpif.h needs no module.
subroutine check(condition, what)
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  logical, intent(in) :: condition
  character(*), intent(in) :: what

  if (condition) return
  write (error_unit, '(2a)') 'check failed: ', what
  error stop 1
end subroutine

! The code is of this class, and its string has the text.
subroutine check_error(code, error_class, text)
  use mpi, only: MPI_Error_class, MPI_Error_string, MPI_MAX_ERROR_STRING
  implicit none
  integer, intent(in) :: code, error_class
  character(*), intent(in) :: text
  character(MPI_MAX_ERROR_STRING) :: string
  integer :: found, length, ierror

  call MPI_Error_class(code, found, ierror)
  call MPI_Error_string(code, string, length, ierror)
  call check(found == error_class .and. index(string(:length), text) > 0, text//', but got: '//string(:length))
end subroutine
