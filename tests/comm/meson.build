mpi_tests += [
  {'source': 'comm/bad_input.c', 'ranks': [2]},
  {'source': 'comm/groups.c', 'ranks': [1, 20], 'variants': ['plain']},
  {'source': 'comm/lifetime.c', 'ranks': [3]},
  {'source': 'comm/many.c', 'ranks': [2], 'variants': ['plain']},
]
unit_tests += [{'source': 'comm/contexts.c'}]
