if 'ofi' in plugin_arguments
  ofi_plugin = shared_module(
    'minimpi-ofi',
    [
      'address.c', 'buffers.c', 'copy.c', 'library.c', 'memory.c', 'ofi.c', 'pools.c', 'provider.c', 'provider_list.c',
      'queue.c', 'send.c',
    ],
    kwargs: plugin_arguments['ofi'],
  )
  plugins += ofi_plugin
endif
