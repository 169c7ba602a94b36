net_sources = files(
  'adapter.c',
  'buffer.c',
  'burst.c',
  'guest.c',
  'interface.c',
  'local.c',
  'monitor.c',
  'packet.c',
  'peer.c',
  'reach.c',
  'region.c',
  'rma.c',
)

net = declare_dependency(
  link_with: [
    static_library('net', net_sources, kwargs: part, build_by_default: false),
    support,
  ],
  include_directories: internal_include,
  dependencies: [threads, dl],
)

# The arguments for each plugin that can be built. Its library is loaded at run time; where that is not the system's,
# the plugin remembers its place.
plugins = []
plugin_arguments = {}
foreach name, library : {'ucx': ucx, 'ofi': libfabric}
  if library.found()
    folder = library.get_variable(pkgconfig: 'libdir')
    rpath = folder.startswith('/usr/lib') ? '' : folder
    plugin_arguments += {name: {
      'name_prefix': '',
      'dependencies': [net, library.partial_dependency(compile_args: true, includes: true).as_system()],
      'gnu_symbol_visibility': 'hidden',
      'build_rpath': rpath,
      'install_rpath': rpath,
      'install': true,
      'install_dir': get_option('libdir') / 'minimpi',
    }}
  endif
endforeach
