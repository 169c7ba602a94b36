foreach name : ['messages', 'random', 'windows']
  mpi_tests += {'source': 'loss' / name + '.c', 'name': 'loss' / name, 'ranks': [2], 'args': [mpiexec]}
endforeach
mpi_tests += {
  'source': 'loss/throttled.c',
  'name': 'loss/throttled',
  'ranks': [2],
  'args': [mpiexec],
  'env': {'MINIMPI_UNEXPECTED_LIMIT': '64K'},
  'one_node': 'flow control is the same on every transport',
}
