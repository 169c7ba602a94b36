transport_sources += files('bell.c', 'chunks.c', 'heap.c', 'memory.c', 'ring.c', 'segment.c', 'shm.c')
