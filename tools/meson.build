# From the archives a tool takes only what it shares with the library, such as the settings and the PMI wire format.
tool_sources = files('escape.c', 'prebuilt.c', 'tool.c')
tool_flags = '-DBINDIR_TO_FRONTS="@0@"'.format(to_prefix['bin'] / libdir / 'minimpi')
tool_library = static_library('tool', tool_sources, c_args: tool_flags, include_directories: internal_include)
tool = declare_dependency(
  link_with: [tool_library, core, support],
  include_directories: internal_include,
  dependencies: [threads, dl],
)

subdir('man')
subdir('profile')
launch_sources = files(
  'launch/allocation.c',
  'launch/binding.c',
  'launch/command.c',
  'launch/cpus.c',
  'launch/dealing.c',
  'launch/decoration.c',
  'launch/descendants.c',
  'launch/filters.c',
  'launch/forward.c',
  'launch/fronts.c',
  'launch/handoff.c',
  'launch/hosts.c',
  'launch/input.c',
  'launch/inspect.c',
  'launch/job.c',
  'launch/layout.c',
  'launch/letters.c',
  'launch/machine.c',
  'launch/mapping.c',
  'launch/numbers.c',
  'launch/options/cluster.c',
  'launch/options/command_line.c',
  'launch/options/environment.c',
  'launch/options/general.c',
  'launch/options/intel.c',
  'launch/options/network.c',
  'launch/options/open_mpi.c',
  'launch/options/parser.c',
  'launch/options/placement.c',
  'launch/options/streams.c',
  'launch/options/words.c',
  'launch/output.c',
  'launch/parent.c',
  'launch/patterns.c',
  'launch/rank_file.c',
  'launch/rank_map.c',
  'launch/records.c',
  'launch/reports.c',
  'launch/seat.c',
  'launch/server.c',
  'launch/sinks.c',
  'launch/start.c',
  'launch/supervisor.c',
  'launch/survivors.c',
  'launch/text_file.c',
  'launch/texts.c',
  'launch/translate.c',
  'launch/waits.c',
  'launch/witness.c',
) + [option_rows]
launch = static_library('launch', launch_sources, dependencies: tool)
mpiexec = executable('mpiexec', 'launch/main.c', link_with: launch, dependencies: tool, install: true)
install_symlink('mpirun', pointing_to: 'mpiexec', install_dir: bindir)
# MPI_Comm_spawn looks for it under a name that no other MPI has, also in the build tree.
install_symlink('mpiexec.minimpi', pointing_to: 'mpiexec', install_dir: bindir)
run_command('ln', '-sf', 'mpiexec', meson.current_build_dir() / 'mpiexec.minimpi', check: true)

plugin_names = '"tcp",'
foreach name : plugin_arguments.keys()
  plugin_names += '"@0@",'.format(name)
endforeach
info = executable(
  'minimpi-info',
  ['info/facts.c', 'info/json.c', 'info/main.c', 'info/program.c', 'info/text.c'],
  c_args: '-DPLUGIN_NAMES=' + plugin_names,
  link_with: transports,
  dependencies: tool,
  install_rpath: installed_rpath / 'minimpi',
  install: true,
)

lines_helper = []
if libdw.found()
  lines_helper = executable(
    'minimpi-lines',
    ['lines/main.c', 'lines/name.c', 'lines/sample.c'],
    dependencies: [tool, libdw, dl],
    install: true,
    install_dir: libdir / 'minimpi',
  )
  variables_helper = executable(
    'minimpi-variables',
    'variables/main.c',
    include_directories: internal_include,
    dependencies: libdw,
    install: true,
    install_dir: libdir / 'minimpi',
  )
  lines_helper = [lines_helper, variables_helper]
endif

where = executable('minimpi-where', 'where.c', dependencies: tool, install: true)
runner = executable('minimpi-run', 'run.c', dependencies: tool, install: true)

network_check = executable(
  'minimpi-check',
  'check.c',
  dependencies: minimpi_dep,
  install_rpath: installed_rpath,
  install: true,
)

# Each wrapper is made twice: to work in the build tree, and to be installed.
sanitizer = get_option('b_sanitize') == 'none' ? '' : ' -fsanitize=' + get_option('b_sanitize')
fortran_compiler = has_fortran ? ' '.join(fc.cmd_array()) : 'gfortran'
foreach name, wrapper : {
  'mpicc': {'LANGUAGE': 'C', 'VARIABLE': 'MINIMPI_CC', 'COMPILER': 'cc' + sanitizer},
  'mpicxx': {'LANGUAGE': 'C++', 'VARIABLE': 'MINIMPI_CXX', 'COMPILER': 'c++' + sanitizer},
  'mpifort': {'LANGUAGE': 'Fortran', 'VARIABLE': 'MINIMPI_FC', 'COMPILER': fortran_compiler + sanitizer},
}
  wrapper += {'VERSION': meson.project_version()}
  configure_file(
    input: 'mpicc.in',
    output: name,
    configuration: wrapper + {'INCLUDEDIR': build_include_dir, 'LIBDIR': library_build_dir, 'HELPERS': '../tools'},
  )
  installed = configure_file(
    input: 'mpicc.in',
    output: name + '.installed',
    configuration: wrapper + {
      'INCLUDEDIR': to_prefix['bin'] / includedir,
      'LIBDIR': to_prefix['bin'] / libdir,
      'HELPERS': 'minimpi',
    },
  )
  install_data(installed, rename: name, install_dir: bindir, install_mode: 'rwxr-xr-x')
endforeach
install_symlink('mpic++', pointing_to: 'mpicxx', install_dir: bindir)
foreach name : ['mpif90', 'mpif77']
  install_symlink(name, pointing_to: 'mpifort', install_dir: bindir)
  run_command('ln', '-sf', 'mpifort', meson.current_build_dir() / name, check: true)
endforeach

modules_facts = {'BUILT_FOR': '', 'SOURCE_HASH': ''}
if has_fortran
  version = run_command(fc.cmd_array(), '--version', env: {'LC_ALL': 'C'}, check: true).stdout()
  modules_facts = {
    'BUILT_FOR': version.split('\n')[0].replace('\'', ''),
    'SOURCE_HASH': fs.hash(build_include_dir / 'minimpi_modules.f90', 'sha256'),
  }
endif
configure_file(
  input: 'mpifort-modules.in',
  output: 'mpifort-modules',
  configuration: modules_facts,
  install_dir: libdir / 'minimpi',
  install_mode: 'rwxr-xr-x',
)
