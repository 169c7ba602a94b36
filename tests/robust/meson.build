each = {'faults': 'each', 'variants': ['plain'], 'timeout': 180}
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
