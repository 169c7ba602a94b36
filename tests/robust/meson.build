each = {'faults': 'each', 'variants': ['plain'], 'timeout': 180}
mpi_tests += {'source': 'robust/environment.c', 'ranks': [0]} + each
foreach model : ['world', 'session']
  mpi_tests += {'source': 'robust/start.c', 'ranks': [0], 'args': [model, 'all']} + each
endforeach
foreach victims : ['first', 'last', 'all']
  foreach model : ['world', 'session']
    mpi_tests += {'source': 'robust/start.c', 'ranks': [2], 'args': [model, victims]} + each
  endforeach
  foreach flavor : ['created', 'allocated', 'shared', 'apart', 'dynamic']
    mpi_tests += {'source': 'robust/window.c', 'ranks': [2], 'args': [flavor, victims]} + each
  endforeach
endforeach

mpi_tests += [
  {'source': 'robust/affinity.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'robust/closed_streams.c', 'ranks': [3], 'variants': ['plain']},
  {'source': 'robust/closed_streams.c', 'ranks': [3], 'variants': ['plain'], 'args': ['late']},
  {'source': 'robust/interruptions.c', 'ranks': [3], 'variants': ['plain', 'denied']},
  {'source': 'robust/polling.c', 'ranks': [2, 4], 'variants': ['plain'], 'one_node': 'it counts polls of shared memory'},
]

unit_tests += {'source': 'robust/processors.c'}
unit_tests += {'source': 'robust/variables.c'}
