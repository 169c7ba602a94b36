# Node-aware collectives, with 3, 1 and 2 ranks on three hosts: in blocks, and then round the hosts again.
crossing = executable(
  'crossing',
  'crossing.c',
  include_directories: internal_include,
  link_with: [core, transports, support],
  dependencies: [threads, dl],
  build_by_default: false,
)
uneven_programs = {'crossing': crossing}
foreach name : ['barrier', 'in_flight', 'property', 'same_bits']
  uneven_programs += {name: programs['coll/@0@.c'.format(name)]}
endforeach
foreach name, program : uneven_programs
  foreach placement, ranks : {'in blocks': '6', 'scattered': '8'}
    test(
      'coll/uneven/@0@ @1@'.format(name, placement),
      find_program(cluster),
      args: ['3', 'mpiexec.hydra', '-hosts', 'node1:3,node2:1,node3:2', '-n', ranks, program],
      suite: ['network', 'uneven'],
      timeout: 120,
    )
  endforeach
endforeach
