if not ucx.found()
  subdir_done()
endif

# UCX is loaded at run time. Where it is not the system's, the plugin remembers its place.
ucx_libdir = ucx.get_variable(pkgconfig: 'libdir')
ucx_rpath = ucx_libdir.startswith('/usr/lib') ? '' : ucx_libdir

ucx_plugin = shared_module(
  'minimpi-ucx',
  ['connection.c', 'device.c', 'library.c', 'memory.c', 'packets.c', 'ucx.c'],
  name_prefix: '',
  dependencies: [net, ucx.partial_dependency(compile_args: true, includes: true).as_system()],
  gnu_symbol_visibility: 'hidden',
  build_rpath: ucx_rpath,
  install_rpath: ucx_rpath,
  install: true,
  install_dir: get_option('libdir') / 'minimpi',
)
