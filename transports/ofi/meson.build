if not libfabric.found()
  subdir_done()
endif

# libfabric is loaded at run time. Where it is not the system's, the plugin remembers its place.
ofi_libdir = libfabric.get_variable(pkgconfig: 'libdir')
ofi_rpath = ofi_libdir.startswith('/usr/lib') ? '' : ofi_libdir

ofi_plugin = shared_module(
  'minimpi-ofi',
  ['address.c', 'copy.c', 'library.c', 'memory.c', 'ofi.c', 'poll.c', 'provider.c', 'send.c'],
  name_prefix: '',
  dependencies: [net, libfabric.partial_dependency(compile_args: true, includes: true)],
  gnu_symbol_visibility: 'hidden',
  build_rpath: ofi_rpath,
  install_rpath: ofi_rpath,
  install: true,
  install_dir: get_option('libdir') / 'minimpi',
)
