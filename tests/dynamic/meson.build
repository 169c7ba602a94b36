mpi_tests += [
  {'source': 'dynamic/dead_clients.c', 'ranks': [0, 2]},
  {'source': 'dynamic/errors.c', 'ranks': [0, 3], 'variants': ['plain']},
  {'source': 'dynamic/everything.c', 'ranks': [0, 3], 'args': ['2']},
  {'source': 'dynamic/everything.c', 'ranks': [2], 'args': ['0'], 'variants': ['plain'], 'threads': true},
  {'source': 'dynamic/faults.c', 'ranks': [0], 'args': ['client'], 'faults': 'each', 'variants': ['plain'], 'timeout': 180},
  {'source': 'dynamic/faults.c', 'ranks': [0], 'args': ['server'], 'faults': 'each', 'variants': ['plain'], 'timeout': 180},
  {'source': 'dynamic/join.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'dynamic/leaving.c', 'ranks': [1]},
  {'source': 'dynamic/many_clients.c', 'ranks': [0], 'args': ['2000'], 'variants': ['plain'], 'timeout': 300},
  {'source': 'dynamic/no_way.c', 'ranks': [2], 'variants': ['plain'], 'one_node': 'it takes the network away itself'},
  {'source': 'dynamic/other_user.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'dynamic/queue.c', 'ranks': [0], 'variants': ['plain'], 'threads': true},
  {'source': 'dynamic/sleeping_target.c', 'ranks': [0]},
  {'source': 'dynamic/three_jobs.c', 'ranks': [2]},
  {'source': 'dynamic/three_jobs.c', 'ranks': [1], 'name': 'dynamic/three_jobs from groups', 'env': {'FROM_GROUPS': '1'}},
  {'source': 'dynamic/within_job.c', 'ranks': [2, 5], 'variants': ['plain']},
]

# Jobs with no launcher on two simulated hosts, which load a network only when they meet.
hosted = {}
foreach name : ['between_hosts', 'sleeping_target']
  hosted += {name: executable(name, name + '.c', kwargs: mpi_program)}
endforeach
scenes = [['sleeping_target'], ['between_hosts', 'strangers'], ['between_hosts', 'vanishing']]
foreach variant : ['tcp', 'ucx', 'ofi']
  foreach scene : variant in networks ? scenes : []
    test(
      'dynamic/@0@ @1@'.format(' '.join(scene), variant),
      env,
      args: [networks[variant]['before'], hosted[scene[0]], scene.get(1, [])],
      depends: networks[variant]['plugin'],
      suite: [variant, variant + '_dynamic'],
      priority: scene.contains('vanishing') ? 1 : 0,
      timeout: 60,
    )
  endforeach
endforeach
