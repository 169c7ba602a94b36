unit_tests += [{'source': 'transports/contexts/pipe.c'}, {'source': 'transports/contexts/plan.c'}]

# The test transport joins the ranks of one node, all of which but the first are tenants unless the budget says more.
relayed = {'MINIMPI_SHM': 'off', 'MINIMPI_NETWORK': erratic_plugin.full_path(), 'MINIMPI_MAX_CONTEXTS': '1'}
here = {
  'variants': ['plain'],
  'one_node': 'it signals other ranks, and chooses its own network',
  'env': relayed,
  'depends': erratic_plugin,
}
foreach manner : ['sleeps', 'computes', 'leaves']
  mpi_tests += here + {'source': 'transports/contexts/owner_away.c', 'ranks': [3], 'args': [manner], 'threads': manner == 'sleeps'}
endforeach
mpi_tests += [
  {'source': 'transports/relay/late.c', 'ranks': []}, # it runs in the suite "relay"
  here + {'source': 'transports/contexts/stopped.c', 'ranks': [4], 'args': ['1', '2', '3', '0'], 'name': 'transports/contexts/stopped tenant'},
  here + {
    'source': 'transports/contexts/stopped.c',
    'ranks': [4],
    'args': ['2', '1', '0', '0'],
    'name': 'transports/contexts/stopped destination',
    'env': relayed + {'MINIMPI_MAX_CONTEXTS': '2'},
  },
  here + {
    'source': 'cases/all_pairs.c',
    'ranks': [7],
    'name': 'transports/contexts/report',
    'env': relayed + {'MINIMPI_MAX_CONTEXTS': '2', 'MINIMPI_REPORT': 'all'},
    'expect': {'stderr': [
      'rank 0: owned a context on Unix sockets', 'rank 0: relayed for rank 2: ', 'rank 3: relayed for rank 6: ',
      'rank 4: reached Unix sockets through the context of rank 3',
    ]},
  },
]
foreach value : ['0', '-1', '1.5', '4k', 'many']
  mpi_tests += here + {
    'source': 'cases/all_pairs.c',
    'ranks': [0],
    'name': 'transports/contexts/a budget of ' + value,
    'env': {'MINIMPI_MAX_CONTEXTS': value},
    'expect': {'status': 'failure', 'stderr': 'MINIMPI_MAX_CONTEXTS is "@0@", but must be a whole number'.format(value)},
  }
endforeach

# The MPI tests again with a budget of 1. Two ranks on two hosts would relay nothing, so a pair shares a host.
foreach name, network : networks
  network += {'before': ['MINIMPI_MAX_CONTEXTS=1', network['before']]}
  if name in ['tcp', 'ucx', 'ofi']
    network += {'pair_launcher': ['env', 'MINIMPI_SHM=off', network['launcher'], '-ppn', '2']}
  endif
  if name != 'pinning'
    networks += {'relay_' + name: network}
  endif
endforeach
