erratic_plugin = shared_module(
  'minimpi-erratic',
  ['erratic.c', 'pinning.c'],
  name_prefix: '',
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)
over_erratic = ['MINIMPI_SHM=off', 'MINIMPI_NETWORK=' + erratic_plugin.full_path()]

# The plugins once more, taking the paths of an RDMA device over TCP.
rma_plugins = {}
foreach variant, network : libraries
  rma_plugins += {variant: shared_module(
    'minimpi-rma-' + variant,
    'forced_rma.c',
    objects: network['plugin'].extract_all_objects(recursive: false),
    kwargs: plugin_arguments[variant] + {'install': false, 'build_by_default': false},
  )}
endforeach

conformance = executable(
  'conformance',
  ['conformance.c', 'host.c', 'visits.c'],
  include_directories: internal_include,
  link_with: [transports, support],
  dependencies: [threads, dl],
  build_by_default: false,
)
foreach name : ['shm', 'tcp']
  test('transports/conformance ' + name, conformance, args: name, suite: ['conformance', 'transports'], timeout: 90)
endforeach
foreach mode : ['on', 'faulty']
  test(
    'transports/conformance erratic ' + mode,
    conformance,
    args: erratic_plugin,
    env: {'ERRATIC_PINNING': mode},
    suite: ['conformance', 'transports'],
  )
endforeach
foreach variant, network : libraries
  test(
    'transports/conformance ' + variant,
    find_program(cluster),
    args: ['1', '/run/cluster/agent', 'node1', conformance, network['plugin']],
    suite: ['conformance', variant],
    timeout: 90,
  )
endforeach
if 'ofi' in networks
  # Before libfabric 1.18 this also takes another provider, tcp;ofi_rxm, whose upper layer is that of verbs.
  test(
    'transports/conformance ofi with RMA',
    find_program(cluster),
    args: ['1', '/run/cluster/agent', 'node1', conformance, rma_plugins['ofi']],
    env: {'FI_PROVIDER': 'tcp'},
    suite: ['conformance', 'ofi'],
    timeout: 90,
  )
endif

instances = executable(
  'instances',
  'instances.c',
  include_directories: internal_include,
  link_with: [transports, support],
  dependencies: [threads, dl],
  build_by_default: false,
)
foreach name, arguments : {'shm': ['shm', 'one'], 'tcp': ['tcp', 'many'], 'erratic': [erratic_plugin, 'one']}
  test('transports/instances ' + name, instances, args: arguments, suite: ['conformance', 'transports'])
endforeach
foreach variant, network : libraries
  test(
    'transports/instances ' + variant,
    find_program(cluster),
    args: ['1', '/run/cluster/agent', 'node1', instances, network['plugin'], 'many'],
    suite: ['conformance', variant],
  )
endforeach

networks += {
  'erratic': {'before': over_erratic, 'launcher': mpiexec, 'plugin': erratic_plugin},
  'pinning': {'before': [over_erratic, 'ERRATIC_PINNING=faulty'], 'launcher': mpiexec, 'plugin': erratic_plugin},
}

unit_tests += {'source': 'transports/late_stores.c'}
mpi_tests += {'source': 'transports/crowd.c', 'ranks': [40], 'variants': ['plain'], 'one_node': 'it fills rings'}
unit_tests += {'source': 'transports/packets.c', 'dependencies': net}

# The test transport stands in for a device that works alone and has atomics.
foreach source, arguments : {'window/atomics.c': ['device'], 'window/stopped_target.c': []}
  mpi_tests += {
    'source': source,
    'name': fs.parent(source) / fs.stem(source) + ' on a device',
    'ranks': [3],
    'args': arguments,
    'env': {'MINIMPI_SHM': 'off', 'MINIMPI_NETWORK': erratic_plugin.full_path(), 'ERRATIC_PINNING': 'on'},
    'depends': erratic_plugin,
    'variants': ['plain'],
    'one_node': 'it chooses its network',
  }
endforeach

mpi_tests += {
  'source': 'window/unfreed.c',
  'ranks': [2],
  'env': {'MINIMPI_SHM': 'off', 'MINIMPI_NETWORK': erratic_plugin.full_path(), 'ERRATIC_PINNING': 'on'},
  'depends': erratic_plugin,
  'variants': ['plain'],
  'one_node': 'it chooses its network',
}

# A job of many nodes needs a network, though this one sends nothing.
mpi_tests += {
  'source': 'pmi/million.c',
  'ranks': [0],
  'env': {'MINIMPI_NETWORK': erratic_plugin.full_path()},
  'depends': erratic_plugin,
  'variants': ['plain'],
  'one_node': 'it is its own launcher',
}

# With a network, leaving a job waits for the other ranks, which a failed start must not do.
mpi_tests += {
  'source': 'init/start.c',
  'name': 'init/start over a network',
  'ranks': [2],
  'args': ['world', 'last'],
  'env': {'MINIMPI_SHM': 'off', 'MINIMPI_NETWORK': erratic_plugin.full_path()},
  'depends': erratic_plugin,
  'faults': 'each',
  'variants': ['plain'],
  'timeout': 180,
}
