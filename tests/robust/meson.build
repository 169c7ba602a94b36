foreach model : ['world', 'session']
  mpi_tests += {'source': 'robust/start.c', 'ranks': [0], 'args': [model, 'all'], 'faults': 'each', 'variants': ['plain']}
endforeach
