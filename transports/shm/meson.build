transport_sources += files('bell.c', 'board.c', 'chunks.c', 'heap.c', 'memory.c', 'payload.c', 'ring.c', 'segment.c', 'shm.c', 'visitor.c')
