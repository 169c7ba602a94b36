stall_programs = []
foreach name : ['alive', 'holder', 'places', 'random_program', 'stuck']
  stall_programs += executable(
    name,
    name + '.c',
    c_args: ['-g', '-fno-inline', '-fno-optimize-sibling-calls'], # reports name the line and its callers
    kwargs: mpi_program,
  )
endforeach

is_sanitized = get_option('b_sanitize') != 'none'
stall_scripts = {'held_locks': [], 'places': ['OneHost'], 'reports': [], 'random_programs': [is_sanitized ? '40' : '150']}
stall_tests = {}
foreach script, arguments : stall_scripts
  stall_tests += {script: [script, arguments, 'diagnosis']}
endforeach
stall_tests += {'places on hosts': ['places', ['Hosts'], 'network']}
foreach network, variant : networks
  stall_tests += {'between nodes ' + network: ['between_nodes', [network, network == 'tcp' ? '24' : '6'], 'network']}
endforeach
if not libdw.found()
  warning('libdw was not found, so the tests of reports are left out: install libdw-dev (Debian)')
endif
foreach name, entry : libdw.found() ? stall_tests : {}
  test(
    'diagnosis/' + name,
    python,
    args: ['-B', files(entry[0] + '.py'), entry[1]],
    env: {'BUILD_DIR': meson.project_build_root(), 'LARGE_JOB': is_sanitized ? '16' : '256', 'SANITIZED': is_sanitized ? 'yes' : ''},
    depends: [mpiexec, where, lines_helper, stall_programs, plugins],
    suite: entry[2],
    timeout: 180,
  )
endforeach

leaked = ['3 requests from MPI_Irecv were never completed', ') at ', 'tag 77', '5 messages from rank 0 were never received', 'tag 88']
unfreed = ['1 request from MPI_Send_init', '1 datatype was never freed', '1 communicator was never freed', 'peak buffer use']
report = {'source': 'diagnosis/reports.c', 'ranks': [2], 'variants': ['plain']}
mpi_tests += [
  {'source': 'diagnosis/tool.c', 'ranks': [1], 'variants': ['plain']},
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
