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
    'stall/' + script,
    python,
    args: ['-B', files(script + '.py'), arguments],
    env: {'BUILD_DIR': meson.project_build_root(), 'LARGE_JOB': is_sanitized ? '16' : '256'},
    depends: [mpiexec, stall_programs],
    suite: 'stall',
    timeout: 180,
  )
endforeach
