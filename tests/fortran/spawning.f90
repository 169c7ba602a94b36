! Arrays of strings. Each child sends its parent its own arguments, each followed by a bar.
program spawning
  use mpi_f08
  implicit none
  type(MPI_Comm) :: other
  character(1000) :: command
  character(6) :: argvs(2, 3)
  integer :: rank, codes(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_get_parent(other)
  call get_command_argument(0, command)
  if (other /= MPI_COMM_NULL) then
    call tell_arguments()
  else
    argvs(1, :) = ['a     ', ' b c  ', '      ']
    argvs(2, :) = ['sixsix', '      ', 'unread']
    call MPI_Comm_spawn(' '//command, argvs(1, :), 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, other, MPI_ERRCODES_IGNORE)
    call expect(['a|b c|'])
    call MPI_Comm_spawn(command, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, other, MPI_ERRCODES_IGNORE)
    call expect([' '])
    ! Only the root's count means anything.
    codes = -1
    call MPI_Comm_spawn_multiple(merge(2, huge(0), rank == 0), [command, command], argvs, [1, 1], &
                                 [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, other, codes)
    call check(all(codes == MPI_SUCCESS), 'the codes')
    call expect(['a|b c| ', 'sixsix|'])
    call MPI_Comm_spawn_multiple(1, [command], MPI_ARGVS_NULL, [1], [MPI_INFO_NULL], 0, MPI_COMM_WORLD, other, &
                                 MPI_ERRCODES_IGNORE)
    call expect([' '])
  end if
  call MPI_Finalize()

contains

  subroutine tell_arguments()
    character(20) :: word, line
    integer :: i

    line = ''
    do i = 1, command_argument_count()
      call get_command_argument(i, word)
      line = trim(line)//trim(word)//'|'
    end do
    call MPI_Send(line, len(line), MPI_CHARACTER, 0, 0, other)
    call MPI_Comm_disconnect(other)
  end subroutine

  subroutine expect(lines)
    character(*), intent(in) :: lines(:)
    character(20) :: line
    integer :: i

    do i = 1, merge(size(lines), 0, rank == 0)
      call MPI_Recv(line, len(line), MPI_CHARACTER, i - 1, 0, other, MPI_STATUS_IGNORE)
      call check(line == lines(i), 'a child has the arguments '//line)
    end do
    call MPI_Comm_disconnect(other)
  end subroutine
end program
