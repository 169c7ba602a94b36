support_sources += files(
  'copy.c',
  'hardware.c',
  'id_table.c',
  'keyed_queue.c',
  'message.c',
  'pmi_wire.c',
  'pool.c',
  'process.c',
  'settings.c',
  'space.c',
  'symbol.c',
  'system.c',
)
