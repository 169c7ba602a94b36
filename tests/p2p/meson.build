silent = {'absent': 'minimpi'}
mpi_tests += [
  {'source': 'p2p/bad_input.c', 'ranks': [2], 'expect': silent},
  {'source': 'p2p/bad_input.c', 'ranks': [0], 'args': ['before'], 'expect': {'status': 'failure', 'stderr': ['MPI_Send', 'MPI_Init']}},
  {'source': 'p2p/bad_input.c', 'ranks': [1], 'args': ['after'], 'expect': {'status': 'failure', 'stderr': ['MPI_Send', 'MPI_Finalize']}},
  {'source': 'p2p/bsend.c', 'ranks': [2], 'expect': silent},
  {'source': 'p2p/bsend.c', 'ranks': [2], 'args': ['fail'], 'env': {'MINIMPI_BSEND': 'fail'}, 'expect': silent},
  {'source': 'p2p/completion.c', 'ranks': [0], 'expect': silent},
  {'source': 'p2p/flow_control.c', 'ranks': [3], 'env': {'MINIMPI_UNEXPECTED_LIMIT': '1M'}},
  {'source': 'p2p/freed_requests.c', 'ranks': [2], 'expect': silent},
  {'source': 'p2p/huge.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'p2p/layouts.c', 'ranks': [1, 2]},
  {'source': 'p2p/matching.c', 'ranks': [1, 2], 'args': ['1'], 'expect': silent},
  {'source': 'p2p/matching.c', 'ranks': [4], 'args': ['2']},
  {'source': 'p2p/matching.c', 'ranks': [3], 'args': ['3'], 'env': {'MINIMPI_UNEXPECTED_LIMIT': '64K'}},
  {'source': 'p2p/modes.c', 'ranks': [1, 2, 3], 'expect': silent},
  {'source': 'p2p/modes.c', 'ranks': [2], 'args': ['alloc-mem']},
]
