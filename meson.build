project(
  'minimpi',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DMINIMPI_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla', '-fno-plt'),
  language: 'c',
)

threads = dependency('threads')
dl = cc.find_library('dl', required: false)
public_include = include_directories('include')
internal_include = include_directories('.', 'include')

support_sources = []
transport_sources = []
library_sources = []
subdir('support')
subdir('transports/shm')
subdir('progress')
subdir('lib')
subdir('tools')
subdir('bench')
subdir('examples')
subdir('tests')
