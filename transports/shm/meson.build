transport_sources += files(
  'chunks.c',
  'doorbell.c',
  'extents.c',
  'foreign_endpoint.c',
  'heap.c',
  'mapping.c',
  'memory.c',
  'payload.c',
  'ring.c',
  'segment.c',
  'shm.c',
  'snapshot.c',
)
