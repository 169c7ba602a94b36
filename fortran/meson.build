# The Fortran bindings are C that Fortran calls, and modules that only declare it. See docs/fortran.md.
frame_source = files('../binding/frame.c')
fortran_sources = frame_source + files('arguments.c', 'attributes.c', 'callbacks.c', 'descriptor.c', 'section.c', 'stage.c')
binding_part = {'include_directories': internal_include, 'gnu_symbol_visibility': 'hidden'}
# Generated entry points are large. Of -O2 they need only what keeps the saving of registers out of the usual path, and
# only profilers call Fortran's PMPI_ procedures.
is_optimised = get_option('optimization') in ['2', '3', 's'] and '-O0' not in get_option('c_args')
entry_point_flags = is_optimised ? ['-O1', cc.get_supported_arguments('-fcaller-saves')] : '-O0'

has_fortran = false
if get_option('fortran').allowed() and host_machine.endian() == 'little'
  if add_languages('fortran', native: false, required: false)
    fc = meson.get_compiler('fortran')
    has_fortran = fc.get_id() == 'gcc' ? fc.version().version_compare('>=8') : fc.get_id() == 'llvm-flang'
  endif
endif
if not has_fortran
  if get_option('fortran').enabled()
    error('-Dfortran=enabled needs a little-endian machine, and gfortran 8 or later or LLVM\'s flang: install gfortran (Debian) or gcc-gfortran (Fedora), or set FC')
  endif
  fortran_targets = []
  subdir_done()
endif

generated = run_command(python, files('../api/generate'), '--fortran', meson.project_build_root(), check: false)
if generated.returncode() != 0
  error(generated.stderr().strip())
endif
here = meson.current_build_dir()
configure_file(output: 'mpif.h', command: ['cat', build_include_dir / 'mpif.h'], capture: true, install_dir: includedir)
modules_source = configure_file(
  output: 'minimpi_modules.f90',
  command: ['cat', build_include_dir / 'minimpi_modules.f90'],
  capture: true,
  install_dir: includedir,
)

# The object has what a compiler makes for each derived type, which polymorphic variables need.
module_files = ['minimpi_base.mod', 'mpi.mod', 'mpi_f08.mod']
fortran_modules = custom_target(
  'modules',
  input: modules_source,
  output: ['modules.o'] + module_files,
  command: [
    fc.cmd_array(),
    fc.get_id() == 'gcc' ? ['-Wall', '-Wextra'] : [],
    get_option('werror') ? '-Werror' : [],
    ['-fPIC', '-J@OUTDIR@', '-c', '@INPUT@', '-o', '@OUTPUT0@'],
  ],
  install: true,
  install_dir: [false, includedir, includedir, includedir],
)

binding_parts = [
  static_library('conversions', fortran_sources, 'procedures.c', kwargs: binding_part),
  static_library('entry_points', here / 'entry_points.c', c_args: entry_point_flags, kwargs: binding_part),
  static_library('profiling_entry_points', here / 'profiling_entry_points.c', c_args: '-O0', kwargs: binding_part),
]
libmpifort = shared_library(
  'mpifort_abi',
  fortran_modules[0],
  link_whole: binding_parts,
  link_with: libminimpi,
  link_language: 'c',
  soversion: 1,
  install: true,
  install_rpath: '$ORIGIN',
)
# In a program with threads, gfortran 12's static library calls these, but refers to them too weakly to get them linked.
thread_functions = []
foreach name : [
  'cond_broadcast', 'cond_destroy', 'cond_init', 'cond_wait', 'create', 'getspecific', 'join', 'key_create', 'key_delete',
  'mutex_destroy', 'mutex_init', 'mutex_lock', 'mutex_trylock', 'mutex_unlock', 'self', 'setspecific',
]
  thread_functions += '-Wl,-u,pthread_' + name
endforeach
fortran_archive = custom_target(
  'libmpifort_abi.a',
  input: [binding_parts, fortran_modules[0]],
  output: 'libmpifort_abi.a',
  command: make_archive + thread_functions,
  install: true,
  install_dir: libdir,
)
fortran_targets = [libmpifort, fortran_archive]

# With these links the build tree has its modules and its libraries in one folder each, as an installation has.
foreach name : module_files
  run_command('ln', '-sf', here / name, build_include_dir, check: true)
endforeach
foreach name : ['libmpifort_abi.so', 'libmpifort_abi.so.1', 'libmpifort_abi.a']
  run_command('ln', '-sf', here / name, library_build_dir, check: true)
endforeach

minimpi_fortran_dep = declare_dependency(
  sources: fortran_modules[1],
  link_with: [libmpifort, libminimpi],
  include_directories: public_include,
)
meson.override_dependency('minimpi-fort', minimpi_fortran_dep, static: false)
configure_file(
  input: '../packaging/minimpi-fort.pc.in',
  output: 'minimpi-fort.pc',
  configuration: package_facts,
  install_dir: libdir / 'pkgconfig',
)
