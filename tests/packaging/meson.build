# These compile programs of their own, which know nothing of a sanitizer.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

packaging_env = {
  'PYTHONPATH': '@0@/tests/tools:@0@/bench'.format(meson.project_source_root()),
  'BUILD_DIR': meson.project_build_root(),
  'PREFIX': get_option('prefix'),
  'BINDIR': bindir,
  'LIBDIR': libdir,
  'INCLUDEDIR': includedir,
  'PLUGINS': ' '.join(plugin_arguments.keys()),
}
installed = [mpiexec, info, runner, library_link, archive, minimpi_bench, plugins, fortran_targets, front_targets]
foreach script, needs : {
  'installation': installed,
  'missing': [],
  'plots': [],
  'source': [],
}
  test(
    'packaging/' + script,
    python,
    args: ['-B', files(script + '.py')],
    env: packaging_env,
    depends: needs,
    # That one builds the library three times, and runs these tests again.
    suite: script == 'source' ? 'source' : 'packaging',
    timeout: script == 'source' ? 900 : 180,
    priority: 1,
  )
endforeach

if not has_fortran or fc.get_id() != 'gcc'
  subdir_done()
endif
# The argument names a class of the script. Debian's flang has only names with a version.
flang = find_program('flang', 'flang-new', 'flang-new-19', 'flang-22', required: false)
foreach compiler : flang.found() ? ['Gfortran', 'Flang'] : ['Gfortran']
  test(
    'packaging/fortran ' + compiler.to_lower(),
    python,
    args: ['-B', files('fortran.py'), compiler],
    env: packaging_env + {'FLANG': flang.found() ? flang.full_path() : ''},
    depends: installed,
    suite: ['packaging', 'fortran'],
    timeout: 300,
    priority: 1,
  )
endforeach
