mpi_tests += [
  {'source': 'coll/bad_input.c', 'ranks': [4]},
  {'source': 'coll/barrier.c', 'ranks': [2, 7]},
  {'source': 'coll/extremes.c', 'ranks': [3]},
  {'source': 'coll/far_apart.c', 'ranks': [3]},
  {'source': 'coll/in_flight.c', 'ranks': [1, 5]},
  {'source': 'coll/late_receiver.c', 'ranks': [2, 4], 'variants': ['plain']},
  {'source': 'coll/memory.c', 'ranks': [3]},
  {'source': 'coll/neighbors.c', 'ranks': [1, 6]},
  {'source': 'coll/operations.c', 'ranks': [1]},
  {'source': 'coll/property.c', 'ranks': [1, 2, 3, 4, 5, 6, 7, 8, 9, 17]},
  {'source': 'coll/property.c', 'ranks': [37], 'variants': ['plain'], 'one_node': 'too many ranks for a simulated network'},
  {'source': 'coll/same_bits.c', 'ranks': [2, 7]},
  {'source': 'coll/same_buffers.c', 'ranks': [1, 4, 5]},
  {'source': 'coll/steps.c', 'ranks': [66], 'variants': ['plain'], 'one_node': 'too many ranks for a simulated network'},
  {'source': 'coll/threads.c', 'ranks': [3], 'threads': true},
  {'source': 'coll/while_away.c', 'ranks': [2, 5], 'threads': true},
]

in_arena = {'source': 'coll/arena.c', 'one_node': 'it counts on all ranks sharing one arena'}
mpi_tests += in_arena + {'ranks': [2, 3, 18], 'variants': ['plain', 'tiny'], 'timeout': 180}
foreach mistake, report : {
  'kinds': {'status': 1, 'stderr': 'different collectives: rank 1 called MPI_Reduce_scatter_block'},
  'roots': {'status': 1, 'stderr': 'different roots: rank 1 gave root 0'},
  'passed': {'status': 1, 'stderr': 'different collectives: rank 0 sent its part of a broadcast'},
  'missing': {'status': 1, 'stderr': 'rank 0 has already called MPI_Finalize'},
  'unread': {'status': 0, 'stderr': 'never received: ranks 0 and 1 of MPI_COMM_WORLD differ'},
}
  mpi_tests += in_arena + {'ranks': [2], 'variants': ['plain'], 'args': [mistake], 'expect': report}
endforeach
