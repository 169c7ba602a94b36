# Programs that are built for Debian's MPICH and Open MPI. The loop in ../meson.build runs these of the MPI tests so;
# the others need a newer MPI or the library's internals, know the standard ABI's numbers, or take long.
with_both = [
  'api/profiling', 'cases/handshake_memory forget', 'cases/lost_wakeup', 'coll/arena', 'coll/barrier',
  'coll/far_apart', 'coll/in_flight', 'coll/same_bits', 'coll/same_buffers', 'coll/threads', 'coll/while_away',
  'comm/groups', 'comm/many', 'construct/cartesian', 'construct/contended', 'construct/dims', 'construct/graphs',
  'core/alloc_mem', 'core/attributes', 'core/fork', 'datatype/bottom', 'datatype/same_buffer',
  'diagnosis/reports all', 'diagnosis/reports collective', 'diagnosis/reports objects', 'dynamic/errors',
  'dynamic/everything 0', 'dynamic/spawn/bad_input', 'dynamic/spawn/generations', 'dynamic/spawn/keys',
  'init/finalize_callbacks', 'p2p/chatter', 'p2p/conversations', 'p2p/failing_copy', 'p2p/freed_requests',
  'p2p/layouts', 'p2p/matching 1', 'p2p/threads', 'window/accumulate', 'window/active', 'window/atomics',
  'window/datatypes', 'window/dynamic', 'window/errors', 'window/fortran_kinds', 'window/lock_all', 'window/locks',
  'window/mixed_locks', 'window/objects', 'window/sleeping_target', 'window/threads', 'window/unequal',
  'window/unflushed',
]
with_mpich = [
  'coll/bad_input', 'coll/extremes', 'coll/neighbors', 'coll/property', 'comm/lifetime', 'construct/duplicate',
  'construct/intercomm', 'construct/one_bad_rank', 'construct/split', 'construct/threads', 'diagnosis/tool',
  'datatype/bounds', 'datatype/external32', 'datatype/random_messages', 'datatype/random_signatures',
  'dynamic/loss/messages', 'dynamic/loss/windows', 'dynamic/within_job', 'init/sessions', 'io/errors', 'io/property',
  'p2p/bad_input after', 'p2p/cancel_absent', 'p2p/partitioned', 'p2p/same_buffer', 'window/session', 'window/shared',
  'window/transfer',
]
foreign_tests = {'mpich': with_both + with_mpich, 'openmpi': with_both}
foreign = files('foreign')
foreign_needs = [mpiexec, front_targets]
# A sanitizer's run-time library has to be in the program.
foreign_env = {}
if get_option('b_sanitize') != 'none'
  compiler = cc.cmd_array()[-1]
  foreign_env = {'MPICH_CC': compiler, 'OMPI_CC': compiler, 'FOREIGN_FLAGS': '-fsanitize=' + get_option('b_sanitize')}
endif
if not has_fronts
  foreign_tests = {}
  subdir_done()
endif

own_tests = {'conversions': ['fronts/conversions.c']}
if get_option('b_sanitize') == 'none'
  own_tests += {
    'fortran': ['fortran/check.f90', 'fronts/bindings.f90', 'fronts/from_fortran.c'],
    'spawning': ['fortran/check.f90', 'fortran/spawning.f90', 'fronts/from_fortran.c'],
  }
  foreach script : ['facts', 'loading']
    test(
      'fronts/' + script,
      python,
      args: ['-B', files(script + '.py')],
      env: packaging_env + {'PYTHONPATH': '@0@/tests/tools:@0@/api'.format(meson.project_source_root())},
      depends: installed,
      suite: 'fronts',
      timeout: 180,
      priority: 1,
    )
  endforeach
endif
foreach library : foreign_tests.keys()
  foreach name, sources : own_tests
    test(
      'fronts/@0@ for @1@'.format(name, library),
      env,
      args: [foreign, library, sources, '--', mpiexec, '-n', '3', 'PROGRAM'],
      env: foreign_env,
      depends: foreign_needs,
      suite: ['fronts', 'fronts_own'],
      timeout: 60,
    )
  endforeach
endforeach
