mpi_tests += [
  {'source': 'construct/cartesian.c', 'ranks': [7]},
  {'source': 'construct/contended.c', 'ranks': [2, 5]},
  {
    'source': 'construct/cost.c',
    'ranks': [8, 64],
    'env': {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0'},
    'variants': ['plain'],
    'one_node': 'a network allocates memory of its own meanwhile',
  },
  {'source': 'construct/dims.c', 'ranks': [1], 'variants': ['plain']},
  {'source': 'construct/duplicate.c', 'ranks': [1, 3]},
  {'source': 'construct/graphs.c', 'ranks': [5]},
  {'source': 'construct/intercomm.c', 'ranks': [2, 7]},
  {'source': 'construct/one_bad_rank.c', 'ranks': [5]},
  {
    'source': 'construct/one_bad_rank.c',
    'ranks': [5],
    'args': ['fatal'],
    'variants': ['plain'],
    'expect': {'status': 'failure', 'stderr': 'color is -7', 'absent': 'the call failed'},
  },
  {'source': 'construct/split.c', 'ranks': [1, 2, 9]},
  {'source': 'construct/split_type.c', 'ranks': [1, 4]},
  {'source': 'construct/threads.c', 'ranks': [3], 'threads': true},
]

# Among 17 ranks a collective needs more scratch memory than is built in.
foreach scene : [['graph', 'first', 17], ['graph', 'last', 2], ['intercomm', 'first', 5], ['intercomm', 'last', 5],
                 ['unguided', 'last', 3]]
  mpi_tests += {
    'source': 'construct/faults.c',
    'ranks': [scene[2]],
    'args': [scene[0], scene[1]],
    'faults': 'each',
    'variants': ['plain'],
    'timeout': 180,
  }
endforeach
