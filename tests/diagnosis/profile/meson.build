planted = executable('planted', 'planted.c', c_args: ['-g', '-fno-optimize-sibling-calls'], kwargs: mpi_program)
synthetic = executable('synthetic', 'synthetic.c', include_directories: internal_include, build_by_default: false)

# The scripts find the planted lines by their numbers.
profile_scripts = {
  'profile': {
    'under our mpiexec': ['profiles.py', 'UnderOurs'],
    'under another launcher': ['profiles.py', 'UnderAnother'],
    'recorder': ['profiles.py', 'Recorder', 'Files'],
  },
  'network': {'hosts': ['two_hosts.py'], 'viewers': ['viewers.py']},
}
foreach suite, scripts : libdw.found() ? profile_scripts : {}
  foreach name, arguments : scripts
    test(
      'diagnosis/profile ' + name,
      python,
      args: ['-B', arguments],
      workdir: meson.current_source_dir(),
      env: {'BUILD_DIR': meson.project_build_root(), 'PYTHONPATH': meson.project_source_root() / 'tests/tools'},
      depends: [mpiexec, profile_helpers, lines_helper, planted, synthetic],
      suite: suite,
      timeout: 180,
    )
  endforeach
endforeach
