closed_streams = {
  'source': 'progress/closed_streams.c',
  'ranks': [3],
  'variants': ['plain'],
  'no_library': 'their sockets take the lowest free descriptors',
}
mpi_tests += [
  {'source': 'progress/affinity.c', 'ranks': [2], 'variants': ['plain']},
  closed_streams,
  closed_streams + {'args': ['late']},
  {'source': 'progress/interruptions.c', 'ranks': [3], 'variants': ['plain', 'denied']},
  {'source': 'progress/polling.c', 'ranks': [2, 4], 'variants': ['plain'], 'one_node': 'it counts polls of shared memory'},
  {'source': 'progress/many_waiters.c', 'ranks': [2], 'threads': true},
]

unit_tests += {'source': 'progress/processors.c'}
unit_tests += {'source': 'progress/lock_waiters.c'}
unit_tests += {'source': 'progress/control_connections.c'}
