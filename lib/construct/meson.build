library_sources += files(
  'cartesian.c',
  'construct.c',
  'dims.c',
  'distributed_graph.c',
  'duplicate.c',
  'free.c',
  'graph.c',
  'intercomm.c',
  'introduce.c',
  'meeting.c',
  'split.c',
  'split_type.c',
)
