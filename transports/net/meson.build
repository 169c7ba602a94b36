net_sources = files('buffer.c', 'burst.c', 'descriptors.c', 'guest.c', 'packet.c', 'peer.c', 'variables.c')

# A plugin takes this as a dependency.
net = declare_dependency(
  link_with: [
    static_library('net', net_sources, kwargs: part, build_by_default: false),
    support,
  ],
  include_directories: internal_include,
  dependencies: [threads, dl],
)
