leaver = executable('leaver', 'leaver.c', kwargs: mpi_program)
placement = executable(
  'placement',
  'placement.c',
  include_directories: internal_include,
  link_with: [core, transports, support],
  dependencies: [threads, dl],
  build_by_default: false,
)
variables = executable('variables', 'variables.c', kwargs: mpi_program)

mpi_tests += [
  {'source': 'pmi/leaver.c', 'args': ['world', 'session', '_exit'], 'ranks': [3], 'one_node': 'a network needs exit()'},
]

unit_tests += {'source': 'pmi/mapping.c'}

# These start cluster launchers on simulated hosts, between which the jobs need a network.
foreach script : on_hosts.length() > 0 ? ['layouts', 'leaving'] : []
  test(
    'pmi/' + script,
    python,
    args: ['-B', files(script + '.py')],
    env: {'BUILD_DIR': meson.project_build_root(), 'PYTHONPATH': meson.project_source_root() / 'tests/tools'},
    depends: [mpiexec, actor, leaver, placement, variables, plugins],
    suite: 'network',
    timeout: 180,
  )
endforeach

unit_tests += {'source': 'pmi/pmi_text.c'}
