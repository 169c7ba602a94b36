library_sources += files(
  'comm.c',
  'group.c',
  'query.c',
  'topology.c',
)
