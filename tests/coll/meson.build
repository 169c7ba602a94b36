mpi_tests += [
  {'source': 'coll/bad_input.c', 'ranks': [4]},
  {'source': 'coll/barrier.c', 'ranks': [2, 7]},
  {'source': 'coll/in_flight.c', 'ranks': [1, 5]},
  {'source': 'coll/memory.c', 'ranks': [3]},
  {'source': 'coll/neighbors.c', 'ranks': [1, 6]},
  {'source': 'coll/operations.c', 'ranks': [1]},
  {'source': 'coll/property.c', 'ranks': [1, 2, 3, 4, 5, 6, 7, 8, 9, 17]},
  {'source': 'coll/property.c', 'ranks': [37], 'variants': ['plain'], 'one_node': 'too many ranks for a simulated network'},
  {'source': 'coll/same_bits.c', 'ranks': [2, 7]},
  {'source': 'coll/steps.c', 'ranks': [66], 'variants': ['plain'], 'one_node': 'too many ranks for a simulated network'},
  {'source': 'coll/threads.c', 'ranks': [3], 'threads': true},
  {'source': 'coll/while_away.c', 'ranks': [2, 5], 'threads': true},
]
