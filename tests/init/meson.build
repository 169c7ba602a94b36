mpi_tests += {'source': 'init/environment.c', 'ranks': [0]} + with_each_fault

foreach model : ['world', 'session']
  mpi_tests += {'source': 'init/start.c', 'ranks': [0], 'args': [model, 'all']} + with_each_fault
endforeach

foreach victims : ['first', 'last', 'all']
  foreach model : ['world', 'session']
    mpi_tests += {'source': 'init/start.c', 'ranks': [2], 'args': [model, victims]} + with_each_fault
  endforeach
endforeach

mpi_tests += [
  {'source': 'init/finalize_callbacks.c', 'ranks': [1, 3]},
  {'source': 'init/guest.c', 'ranks': [0, 3], 'no_library': 'their descriptors lack close-on-exec'},
  {'source': 'init/lifetime.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'init/sessions.c', 'ranks': [0, 4]},
  {'source': 'init/settings.c', 'ranks': [0], 'variants': ['plain']},
]
