transport_sources += files(
  'bell.c',
  'board.c',
  'chunks.c',
  'extents.c',
  'heap.c',
  'mapping.c',
  'memory.c',
  'payload.c',
  'ring.c',
  'segment.c',
  'shm.c',
  'snapshot.c',
  'visitor.c',
)
transport_sources += files('../../support/capacity.c')
