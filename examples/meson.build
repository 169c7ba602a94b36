# Each example checks its own result, so each is a test too.
examples = {
  'bsend_pipeline': [1, 4],
  'ring': [1, 4, 256],
  'unknown_size_handshake': [3],
  'unknown_size_mprobe': [3],
  'work_queue': [1, 4],
}

# A user's program must be clean under either checker with an ordinary build of the library, and no suppressions.
is_ordinary_build = get_option('b_sanitize') == 'none'
valgrind = find_program('valgrind', required: false)
asan = '-fsanitize=address'
has_asan = cc.links('int main(void) { return 0; }', args: asan, name: asan)

foreach name, rank_counts : examples
  program = executable(name, name + '.c', dependencies: minimpi_dep, build_by_default: false)
  runs = {}
  foreach ranks : rank_counts
    if is_ordinary_build or ranks < 100
      runs += {'n=@0@'.format(ranks): ['-n', ranks.to_string(), program]}
    endif
  endforeach
  if is_ordinary_build and valgrind.found()
    checks = ['--quiet', '--error-exitcode=1', '--leak-check=full', '--errors-for-leak-kinds=all', '--show-leak-kinds=all']
    runs += {'valgrind': ['-n', '2', valgrind.full_path(), checks, program]}
  endif
  if is_ordinary_build and has_asan
    sanitized = executable(
      name + '_asan',
      name + '.c',
      c_args: asan,
      link_args: asan,
      dependencies: minimpi_dep,
      override_options: ['b_lundef=false'],
      build_by_default: false,
    )
    runs += {'asan': ['-n', '2', sanitized]}
  endif
  foreach label, arguments : runs
    test('examples/@0@ @1@'.format(name, label), mpiexec, args: arguments, suite: ['plain', 'examples'], timeout: 60)
  endforeach
endforeach

# These two are separate jobs, so a script starts them.
pair = []
foreach name : ['window_server', 'window_client']
  pair += executable(name, name + '.c', dependencies: minimpi_dep, build_by_default: false)
endforeach
test('examples/window_server', files('../tests/dynamic/window-example'), args: [mpiexec, pair], suite: ['plain', 'examples'])

if has_fortran
  heat = executable('heat', 'heat.f90', dependencies: minimpi_fortran_dep, build_by_default: false)
  test('examples/heat n=4', mpiexec, args: ['-n', '4', heat], suite: ['fortran', 'examples'], timeout: 60)
endif
