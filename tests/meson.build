# Each folder adds to these two lists.
#   mpi_tests:  {'source': 'p2p/probe.c', 'ranks': [2, 5]}, and optionally 'args', 'env' and 'timeout' (seconds)
#   unit_tests: {'source': 'support/pool.c'}, a cmocka program linked with the library's internals
mpi_tests = []
unit_tests = []

subdir('support')
subdir('runtime')
subdir('p2p')
subdir('datatype')
subdir('comm')
subdir('coll')
subdir('window')
subdir('cases')
subdir('tools')
