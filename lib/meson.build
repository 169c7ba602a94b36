subdir('runtime')
subdir('p2p')
subdir('datatype')
subdir('comm')
subdir('coll')
subdir('window')

support = static_library(
  'support',
  support_sources,
  include_directories: internal_include,
  gnu_symbol_visibility: 'hidden',
)
core = static_library(
  'core',
  library_sources,
  include_directories: internal_include,
  gnu_symbol_visibility: 'hidden',
)
libminimpi = shared_library(
  'minimpi',
  transport_sources,
  link_whole: [core, support],
  include_directories: internal_include,
  dependencies: [threads, dl],
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true,
)
minimpi_dep = declare_dependency(link_with: libminimpi, include_directories: public_include)
