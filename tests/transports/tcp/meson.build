foreach name, hosts : {
  'silence': 6, 'outage': 6, 'crowd': 3, 'last_descriptor': 3, 'interfaces': 2, 'ports': 2, 'descriptors': 2,
}
  test(
    'transports/tcp/' + name,
    find_program(cluster),
    args: [hosts.to_string(), python.full_path(), '-B', files('scenes.py'), actors['ring'], name],
    env: scene_variables + {'MINIMPI_NETWORK': 'tcp'},
    suite: 'network',
    timeout: 120,
  )
endforeach

# On one node, and so also under the sanitizers.
over_tcp = {
  'env': {'MINIMPI_SHM': 'off', 'MINIMPI_NETWORK': 'tcp'},
  'variants': ['plain'],
  'one_node': 'it chooses its own network',
}
foreach source, ranks : {'cases/all_pairs.c': 5, 'p2p/layouts.c': 2, 'p2p/threads.c': 2, 'dynamic/dead_clients.c': 2}
  mpi_tests += over_tcp + {
    'source': source,
    'ranks': [ranks],
    'name': 'transports/tcp/' + fs.stem(source),
    'threads': source == 'p2p/threads.c',
  }
endforeach
foreach rank : get_option('b_sanitize') == 'none' ? ['0', '1'] : [] # the sanitizers take the signal
  mpi_tests += over_tcp + {
    'source': 'transports/tcp_bad_buffer.c',
    'ranks': [2],
    'args': [rank],
    'expect': {'status': 'failure', 'stderr': 'rank @0@ (transports_tcp_bad_buffer) was killed by signal 11'.format(rank)},
  }
endforeach
mpi_tests += over_tcp + with_each_fault + {
  'source': 'init/start.c',
  'name': 'transports/tcp/start',
  'ranks': [2],
  'args': ['world', 'last'],
}
