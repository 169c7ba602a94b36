# The suite "relay": budgets on simulated hosts, over the real networks.
if plugins.length() == 0
  subdir_done()
endif
scarce_plugin = shared_module(
  'minimpi-scarce',
  'scarce.c',
  name_prefix: '',
  include_directories: public_include,
  dependencies: dl,
  build_by_default: false,
)
counted_pairs = executable('counted_pairs', 'census.c', '../../cases/all_pairs.c', kwargs: mpi_program)
late = ['/run/cluster/agent', 'node1', mpiexec, '-n', '4', programs['transports/relay/late.c']]
stopped = ['/run/cluster/agent', 'node1', mpiexec, '-n', '4', programs['transports/contexts/stopped.c']]

# Each is a command for env.
commands = {}
clusters = {}
foreach name : ['tcp'] + libraries.keys()
  hosts = networks[name]['before']
  clusters += {name: hosts}
  commands += {
    'enough contexts ' + name: ['ENDPOINTS=3', hosts, 'mpiexec.hydra', '-n', '6', counted_pairs],
    'jobs that meet late ' + name: ['MINIMPI_MAX_CONTEXTS=1', hosts, late],
    'a stopped tenant ' + name: ['MINIMPI_MAX_CONTEXTS=1', 'MINIMPI_SHM=off', hosts, stopped, '1', '2', '3', '0'],
    'a stopped destination ' + name: ['MINIMPI_MAX_CONTEXTS=2', 'MINIMPI_SHM=off', hosts, stopped, '2', '1', '0', '0'],
  }
endforeach
foreach name, library : libraries
  scarce = ['SCARCE_PLUGIN=' + library['plugin'].full_path(), 'MINIMPI_NETWORK=' + scarce_plugin.full_path()]
  commands += {
    'a device that refuses the fifth endpoint ' + name: [
      [scarce, 'SCARCE_CONTEXTS=4', 'ENDPOINTS=4', cluster, '2', 'mpiexec.hydra', '-n', '16', counted_pairs],
    ],
    'a budget that is too high ' + name: [
      [scarce, 'SCARCE_CONTEXTS=1', 'MINIMPI_MAX_CONTEXTS=3', 'ENDPOINTS=1'],
      [cluster, '2', 'mpiexec.hydra', '-n', '12', counted_pairs],
    ],
    'jobs that meet late and find no context ' + name: [scarce, 'SCARCE_CONTEXTS=1', cluster, '2', late],
  }
endforeach
if 'ofi' in networks
  clusters += {'psm3': psm3}
endif
foreach name, hosts : clusters
  # An owner over tcp has a descriptor for each pair, so one for 32 ranks would need more than the usual 1,024.
  foreach sizes : name == 'tcp' ? [[8, 4], [16, 1], [32, 4]] : [[8, 4], [16, 4], [32, 1]]
    commands += {'@0@ ranks a host on @1@ @2@'.format(sizes[0], sizes[1], name): [
      ['MINIMPI_MAX_CONTEXTS=@0@'.format(sizes[1]), 'ENDPOINTS=@0@'.format(sizes[1]), hosts],
      ['mpiexec.hydra', '-n', (2 * sizes[0]).to_string(), counted_pairs],
    ]}
  endforeach
endforeach

script = [python.full_path(), '-B', files('nodes.py'), programs['cases/all_pairs.c'], programs['transports/contexts/owner_away.c']]
scarce = ['SCARCE_PLUGIN=' + plugins[0].full_path(), 'MINIMPI_NETWORK=' + scarce_plugin.full_path()]
foreach name : ['refused', 'no_relay', 'owner_dies', 'neighbours']
  commands += {name: [scarce, 'SCARCE_CONTEXTS=8', cluster, '2', script, info, name]}
endforeach
foreach name : 'ofi' in networks ? ['none_free', 'sharing', 'driver_refuses', 'information'] : []
  commands += {name: [psm2, script, info, name]}
endforeach

foreach name, command : commands
  test('transports/relay/' + name, env, args: command, depends: [scarce_plugin, plugins], suite: 'relay', timeout: 120)
endforeach
