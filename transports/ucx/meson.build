if 'ucx' in plugin_arguments
  ucx_plugin = shared_module(
    'minimpi-ucx',
    ['connection.c', 'copy.c', 'device.c', 'library.c', 'memory.c', 'packets.c', 'pools.c', 'ucx.c'],
    kwargs: plugin_arguments['ucx'],
  )
  plugins += ucx_plugin
endif
