library_sources += files(
  'comm.c',
  'group.c',
  'group_algebra.c',
  'hints.c',
  'query.c',
  'topology.c',
)
