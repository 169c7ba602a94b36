library_sources += files(
  'arrows.c',
  'calls.c',
  'clocks.c',
  'gather.c',
  'outputs.c',
  'profile.c',
  'rescue.c',
  'tables.c',
  'trace.c',
  'volumes.c',
  'waiting.c',
)
