project(
  'minimpi',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
# Merged loads and stores stall on the structs that the small-message path has only just written, hence no SLP.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DMINIMPI_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla', '-fno-plt', '-fno-tree-slp-vectorize'),
  cc.get_supported_arguments('-fopenmp-simd'), # for the loops in lib/coll/kernels.c; it needs no OpenMP runtime
  language: 'c',
)

threads = dependency('threads')
dl = cc.find_library('dl', required: false)
# hwloc is loaded at run time, so only its header is needed here.
hwloc = dependency('hwloc', version: '>=2.0', required: false)
if not hwloc.found()
  error('hwloc 2 was not found: install libhwloc-dev and pkg-config (Debian), or hwloc-devel (Fedora)')
endif
hwloc = hwloc.partial_dependency(compile_args: true, includes: true)

# So is PMIx, and only under a launcher that speaks it.
pmix = dependency('pmix', version: '>=3.0', required: get_option('pmix'), include_type: 'system')
if pmix.found()
  add_project_arguments('-DPMIX_DIRECTORY="@0@"'.format(pmix.get_variable('libdir')), language: 'c')
  pmix = pmix.partial_dependency(compile_args: true, includes: true)
endif

public_include = include_directories('include')
internal_include = include_directories('.', 'include')

support_sources = []
transport_sources = []
library_sources = []
subdir('support')
subdir('transports/shm')
subdir('progress')
subdir('lib')
subdir('transports/net')
subdir('transports/ucx')
subdir('transports/ofi')
subdir('packaging')
subdir('tools')
subdir('bench')
subdir('examples')

# The default target of older Meson versions takes in every test program. This one does not.
alias_target('product', libminimpi, archive, mpiexec, info, minimpi_bench, plugins)

if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
endif
