project(
  'minimpi',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2', 'b_ndebug=if-release'],
)

if host_machine.system() != 'linux'
  error('minimpi runs only on Linux')
endif

cc = meson.get_compiler('c')
# Merged loads and stores stall on the structs that the small-message path has only just written, hence no SLP.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DMINIMPI_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla', '-fno-plt', '-fno-tree-slp-vectorize'),
  cc.get_supported_arguments('-mstringop-strategy=libcall'), # gcc's own `rep stos` takes 10 ns to clear a small struct
  cc.get_supported_arguments('-fopenmp-simd'), # for the loops in lib/coll/kernels.c; it needs no OpenMP runtime
  language: 'c',
)

threads = dependency('threads')
dl = cc.find_library('dl', required: false)

# These libraries are loaded at run time, by the jobs that use them, so only their headers are needed here.
foreach name, wanted : {
  'hwloc': {'version': '2.1', 'debian': 'libhwloc-dev', 'fedora': 'hwloc-devel'},
  'pmix': {'version': '3.0', 'debian': 'libpmix-dev', 'fedora': 'pmix-devel', 'option': 'pmix'},
  'ucx': {'version': '1.13', 'debian': 'libucx-dev', 'fedora': 'ucx-devel', 'option': 'ucx'},
  'libfabric': {'version': '1.17', 'debian': 'libfabric-dev', 'fedora': 'libfabric-devel', 'option': 'ofi'},
}
  is_optional = 'option' in wanted
  library = dependency(
    is_optional and get_option(wanted['option']).disabled() ? '' : name,
    version: '>=' + wanted['version'],
    method: 'pkg-config',
    include_type: name == 'pmix' ? 'system' : 'preserve',
    required: false,
  )
  if not library.found() and (not is_optional or get_option(wanted['option']).enabled())
    error('@0@ needs @1@ @2@ or later, which pkg-config did not find: install @3@ (Debian) or @4@ (Fedora)@5@'.format(
      is_optional ? '-D@0@=enabled'.format(wanted['option']) : 'minimpi',
      name,
      wanted['version'],
      wanted['debian'],
      wanted['fedora'],
      find_program('pkg-config', 'pkgconf', required: false).found() ? ', or set PKG_CONFIG_PATH' : ', and pkg-config',
    ))
  endif
  set_variable(name, library)
endforeach
hwloc = hwloc.partial_dependency(compile_args: true, includes: true)
if pmix.found()
  add_project_arguments('-DPMIX_DIRECTORY="@0@"'.format(pmix.get_variable('libdir')), language: 'c')
  pmix = pmix.partial_dependency(compile_args: true, includes: true)
endif

# Only a helper is linked with this one. Without it, reports give addresses in place of source lines.
libdw = dependency('libdw', method: 'pkg-config', required: get_option('lines'))

fs = import('fs')
subdir('api')
public_include = include_directories('include')
internal_include = include_directories('.', 'include')

support_sources = []
transport_sources = []
library_sources = []
scalar_sources = []
subdir('support')
subdir('transports/shm')
subdir('transports/tcp')
subdir('transports/contexts')
subdir('progress')
subdir('lib')
subdir('transports/net')
subdir('transports/ucx')
subdir('transports/ofi')
subdir('packaging')
subdir('fortran')
subdir('fronts')
subdir('tools')
subdir('bench')

# The default target of older Meson versions takes in every test program. This one does not.
alias_target('product', libminimpi, library_link, archive, mpiexec, info, runner, where, network_check, minimpi_bench, plugins,
             fortran_targets, front_targets, profile_helpers, lines_helper)

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('examples')
  subdir('tests')
endif

summary('Fortran bindings (gfortran)', has_fortran, bool_yn: true)
summary('Source lines in reports (libdw-dev)', libdw.found(), bool_yn: true)
summary('The ABIs of MPICH and Open MPI', has_fronts, bool_yn: true)
summary(
  {
    'UCX plugin (libucx-dev)': ucx.found(),
    'libfabric plugin (libfabric-dev)': libfabric.found(),
    'PMIx client (libpmix-dev)': pmix.found(),
  },
  section: 'For RDMA devices and PMIx launchers',
  bool_yn: true,
)
