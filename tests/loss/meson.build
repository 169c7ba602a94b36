foreach name : ['messages', 'random', 'windows']
  mpi_tests += {'source': 'loss' / name + '.c', 'name': 'loss' / name, 'ranks': [2], 'args': [mpiexec]}
endforeach
