future_plugin = shared_module(
  'minimpi-future',
  'future.c',
  name_prefix: '',
  include_directories: public_include,
  build_by_default: false,
)
starter_module = shared_module('starter', 'starter.c', kwargs: mpi_program)
test_plugins = [erratic_plugin, future_plugin]
foreach variant, plugin : rma_plugins
  test_plugins += plugin
endforeach
actors = {}
foreach name : ['hanging_up', 'loading', 'meddling', 'registration', 'resting', 'ring']
  actors += {name: executable(name, name + '.c', kwargs: mpi_program + {'dependencies': [minimpi_dep, threads, dl]})}
endforeach
atomics = executable('atomics', '../../window/atomics.c', kwargs: mpi_program)
opener = executable('opener', 'opener.c', dependencies: dl, build_by_default: false)

# Each is a command for env. These need only one node.
pair = [mpiexec, '-n', '2', actors['ring']]
fails = ['MINIMPI_SHM=off', expect, '--status', 'failure', '--stderr']
commands = {
  'one node loads no network': [mpiexec, '-n', '3', actors['loading']],
  'one node loads no network that is named': ['MINIMPI_NETWORK=ofi', mpiexec, '-n', '3', actors['loading']],
  'a missing file': [
    'MINIMPI_NETWORK=/absent/plugin.so', fails, 'cannot use the network /absent/plugin.so', '--stderr', 'No such file',
    '--', pair,
  ],
  'a library that is no plugin': [
    'MINIMPI_NETWORK=' + libminimpi.full_path(), fails, 'undefined symbol: minimpi_transport_plugin', '--', pair,
  ],
  'a plugin of another version': [
    'MINIMPI_NETWORK=' + future_plugin.full_path(), fails, 'of the transport contract, and this library has version',
    '--', pair,
  ],
  # The tiny library has no plugins beside it.
  'no plugin installed': [
    'LD_LIBRARY_PATH=' + tiny_library_dir, 'MINIMPI_NETWORK=ucx', fails, '-Ducx=enabled', '--', pair,
  ],
  'no device, so no library': [cluster, '2', 'mpiexec.hydra', '-n', '3', actors['loading']],
}

# Hydra takes each of these addresses for a node, and starts four ranks on it.
foreach nodes : [2, 16]
  node_list = []
  foreach node : range(nodes)
    node_list += '127.0.0.@0@:4'.format(node + 1)
  endforeach
  commands += {'the cost of a window on @0@ ranks'.format(4 * nodes): [
    ['MINIMPI_NETWORK=' + erratic_plugin.full_path(), cluster, '1', 'mpiexec.hydra', '-launcher', 'fork'],
    ['-hosts', ','.join(node_list), '-n', (4 * nodes).to_string(), window_creation_cost],
  ]}
endforeach

foreach variant, network : networks
  job = [network['before'], network['launcher'], '-n']
  if variant == 'pinning'
    continue
  endif
  commands += {'resting ' + variant: [job, '2', actors['resting']]}
  with_rma = variant in rma_plugins ? ['env', 'MINIMPI_NETWORK=' + rma_plugins[variant].full_path()] : []
  foreach budget : variant == 'tcp' ? [] : ['64', '8192']
    commands += {'registration within @0@ MiB @1@'.format(budget, variant): [
      ['MINIMPI_SHM=off', 'MINIMPI_MAX_REGISTERED=@0@M'.format(budget), 'ERRATIC_PINNING=on'],
      [network['before'], with_rma, network['launcher'], '-n', '17', actors['registration'], budget],
    ]}
  endforeach
  if variant == 'erratic'
    continue
  endif
  scenes = {
    'stranger': '3',
    'unreachable': '2',
    'suspension': '2',
    'bridges': '2',
    'loopback': '1',
    'absence': '2',
  }
  if variant == 'tcp'
    scenes += {'ring': '32', 'stall': '2', 'disagreement': '2'}
  else
    # libfabric imitates atomics in its layer ofi_rxm, which the provider tcp goes with.
    commands += {'atomics ' + variant: [
      'MINIMPI_SHM=off', 'FI_PROVIDER=tcp', network['before'], with_rma, network['launcher'], '-n', '3', atomics, 'device',
    ]}
    commands += {'loading ' + variant: [job, '3', actors['loading'], variant]}
    commands += {'meddling ' + variant: [job, '2', actors['meddling']]}
    commands += {'starting in a constructor ' + variant: [job, '2', opener, starter_module]}
    commands += {'hanging up ' + variant: [job, '2', actors['hanging_up']]}
    scenes += {'ring': '5', 'outage': '4'}
  endif
  foreach name, hosts : scenes
    commands += {name + ' ' + variant: [
      ['MINIMPI_NETWORK=' + variant, cluster, hosts, python.full_path(), '-B', files('hosts.py'), actors['ring'], name],
    ]}
  endforeach
endforeach

if 'ucx' in networks
  commands += {'loading ucx that is told to take signals': [
    ['UCX_ERROR_SIGNALS=SEGV,BUS', 'UCX_DEBUG_SIGNO=HUP', networks['ucx']['before'], networks['ucx']['launcher']],
    ['-n', '2', actors['loading'], 'ucx'],
  ]}
endif
if 'ucx' in networks and 'ofi' in networks
  commands += {'choice': [
    'MINIMPI_NETWORK=auto', cluster, '2', python.full_path(), '-B', files('hosts.py'), actors['ring'], 'choice',
  ]}
endif

scene_variables = {
  'BUILD_DIR': meson.project_build_root(),
  'PYTHONPATH': '@0@/tests/tools:@1@'.format(meson.project_source_root(), meson.current_source_dir()),
}
foreach name, command : commands
  test(
    'transports/network/' + name,
    env,
    args: command,
    env: scene_variables,
    # Meson puts each of these on the library path.
    depends: [test_plugins, name == 'no plugin installed' ? tiny_library : plugins],
    suite: 'network',
    timeout: 120,
  )
endforeach
