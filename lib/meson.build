# From the bottom: each chapter uses only those before it.
subdir('pmi')
subdir('core')
subdir('datatype')
subdir('comm')
subdir('p2p')
subdir('coll')
subdir('construct')
subdir('window')
subdir('io')
subdir('dynamic')
subdir('diagnosis')
subdir('init')

part = {'include_directories': internal_include, 'gnu_symbol_visibility': 'hidden', 'dependencies': [threads, hwloc, pmix]}
support = static_library('support', support_sources, kwargs: part)
transports = static_library('transports', transport_sources, kwargs: part)
# These pass cursors by value. gcc would copy one with vector loads, which stall on members that were just written, and
# that is a third of a small Bcast's time. They can have no floating point.
scalar_flags = ['-mgeneral-regs-only']
# Older versions then refuse the C library's inline atof().
if cc.get_id() != 'gcc' or host_machine.cpu_family() != 'x86_64' or cc.version().version_compare('<11')
  scalar_flags = []
endif
scalar = static_library('scalar', scalar_sources, c_args: scalar_flags, kwargs: part)
# Or the speed of their short loops depends on where the linker puts them.
kernels = static_library('kernels', kernel_sources, c_args: cc.get_supported_arguments('-falign-loops=32'), kwargs: part)
core_objects = [scalar.extract_all_objects(recursive: false), kernels.extract_all_objects(recursive: false)]
core = static_library('core', library_sources, objects: core_objects, kwargs: part)

exports = meson.current_source_dir() / 'exports.map'
shared = {
  'dependencies': [threads, dl],
  # A front has functions of the same names, to which the library's own references must not bind. Under mpiexec the
  # library has signal handlers, so it is never unloaded.
  'link_args': ['-Wl,--version-script=' + exports, '-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete', '-static-libgcc'],
  'link_depends': exports,
  'soversion': 1,
}
# The file has the standard ABI's name, which programs so record, however they were linked.
libminimpi = shared_library('mpi_abi', link_whole: [core, transports, support], kwargs: shared, install: true)
library_names = ['libminimpi', 'libmpi']
library_link = []
foreach name : library_names
  library_link += custom_target(
    output: name + '.so',
    input: libminimpi,
    command: ['ln', '-sf', '@PLAINNAME@', '@OUTPUT@'],
    build_by_default: true,
  )
  # The archive is made in packaging/. A link to it lets a static program find it where a shared one finds the library.
  library_link += custom_target(
    output: name + '.a',
    command: ['ln', '-sf', '../packaging/libminimpi.a', '@OUTPUT@'],
    build_by_default: true,
  )
endforeach
library_build_dir = meson.current_build_dir()

minimpi_dep = declare_dependency(link_with: libminimpi, include_directories: public_include)
meson.override_dependency('minimpi', minimpi_dep, static: false)
