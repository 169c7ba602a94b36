mpi_tests += [
  {'source': 'comm/bad_input.c', 'ranks': [2]},
  {'source': 'comm/cartesian.c', 'ranks': [7]},
  {'source': 'comm/dims.c', 'ranks': [1], 'variants': ['plain']},
  {'source': 'comm/duplicate.c', 'ranks': [1, 3]},
  {'source': 'comm/graphs.c', 'ranks': [5]},
  {'source': 'comm/groups.c', 'ranks': [1, 20], 'variants': ['plain']},
  {'source': 'comm/intercomm.c', 'ranks': [2, 7]},
  {'source': 'comm/lifetime.c', 'ranks': [3]},
  {'source': 'comm/many.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'comm/many_objects.c', 'ranks': [1], 'variants': ['plain']},
  {'source': 'comm/many_waiters.c', 'ranks': [2], 'threads': true},
  {'source': 'comm/one_bad_rank.c', 'ranks': [5]},
  {
    'source': 'comm/one_bad_rank.c',
    'ranks': [5],
    'args': ['fatal'],
    'variants': ['plain'],
    'expect': {'status': 'failure', 'stderr': 'color is -7', 'absent': 'the call failed'},
  },
  {'source': 'comm/split.c', 'ranks': [1, 2, 9]},
  {'source': 'comm/split_type.c', 'ranks': [1, 4]},
  {'source': 'comm/threads.c', 'ranks': [3], 'threads': true},
]
# Among 17 ranks a collective needs more scratch memory than is built in.
foreach scene : [['graph', 'first', 17], ['graph', 'last', 2], ['intercomm', 'first', 5], ['intercomm', 'last', 5],
                 ['unguided', 'last', 3]]
  mpi_tests += {
    'source': 'comm/faults.c',
    'ranks': [scene[2]],
    'args': [scene[0], scene[1]],
    'faults': 'each',
    'variants': ['plain'],
    'timeout': 180,
  }
endforeach
unit_tests += [{'source': 'comm/contexts.c'}]
