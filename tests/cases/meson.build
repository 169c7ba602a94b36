mpi_tests += [
  {'source': 'cases/all_pairs.c', 'ranks': [1, 4, 32], 'expect': {'absent': 'minimpi'}},
  {'source': 'cases/bsend_backlog.c', 'ranks': [2], 'expect': {'absent': 'minimpi'}},
  {'source': 'cases/lost_wakeup.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'cases/handshake_memory.c', 'ranks': [2], 'c_args': ['-g1'], 'expect': {'absent': 'minimpi'}, 'timeout': 180},
  {
    'source': 'cases/handshake_memory.c',
    'ranks': [2],
    'args': ['forget'],
    'expect': {'stderr': ['20000 requests from MPI_Isend were never completed', libdw.found() ? 'handshake_memory.c:' : ') at 0x']},
  },
]
