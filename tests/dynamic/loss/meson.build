foreach name : ['messages', 'random', 'windows']
  mpi_tests += {'source': 'dynamic/loss' / name + '.c', 'name': 'dynamic/loss' / name, 'ranks': [2], 'args': [mpiexec]}
endforeach
mpi_tests += {
  'source': 'dynamic/loss/throttled.c',
  'name': 'dynamic/loss/throttled',
  'ranks': [2],
  'args': [mpiexec],
  'env': {'MINIMPI_UNEXPECTED_LIMIT': '64K'},
  'one_node': 'flow control is the same on every transport',
}
