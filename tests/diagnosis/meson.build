stall_programs = []
foreach name : ['alive', 'holder', 'random_program', 'stuck']
  stall_programs += executable(
    name,
    name + '.c',
    c_args: ['-fno-inline', '-fno-optimize-sibling-calls'], # reports name the function that made the call
    kwargs: mpi_program,
  )
endforeach

is_sanitized = get_option('b_sanitize') != 'none'
stall_scripts = {'held_locks': [], 'reports': [], 'random_programs': [is_sanitized ? '40' : '150']}
foreach script, arguments : stall_scripts
  test(
    'diagnosis/' + script,
    python,
    args: ['-B', files(script + '.py'), arguments],
    env: {'BUILD_DIR': meson.project_build_root(), 'LARGE_JOB': is_sanitized ? '16' : '256'},
    depends: [mpiexec, stall_programs],
    suite: 'diagnosis',
    timeout: 180,
  )
endforeach

leaked = ['3 requests from MPI_Irecv at ', 'were never completed', 'tag 77', '5 messages from rank 0 were never received', 'tag 88']
unfreed = ['1 request from MPI_Send_init', '1 datatype was never freed', '1 communicator was never freed', 'peak buffer use']
report = {'source': 'diagnosis/reports.c', 'ranks': [2], 'variants': ['plain']}
mpi_tests += [
  report + {'args': ['traffic'], 'expect': {'stderr': leaked}},
  report + {'name': 'diagnosis/reports none', 'args': ['traffic'], 'env': {'MINIMPI_REPORT': 'none'}, 'expect': silent},
  report + {'args': ['collective'], 'ranks': [3], 'expect': {'stderr': ['part of a reduce, 4 bytes, both']}},
  report + {'args': ['lone'], 'expect': {'stderr': ['part of a broadcast, 4 bytes', 'part of a scatter, 1 bytes']}},
  report + {'args': ['objects'], 'expect': silent},
  report + {'name': 'diagnosis/reports all', 'args': ['objects'], 'env': {'MINIMPI_REPORT': 'all'}, 'expect': {'stderr': unfreed}},
  report + {'args': ['million'], 'ranks': [0], 'expect': silent},
]

subdir('check')
subdir('profile')
