mpi_tests += [
  {'source': 'tools/variant.c', 'ranks': [2], 'deny': ['membarrier']},
]
unit_tests += {
  'source': 'tools/binding.c',
  'dependencies': declare_dependency(link_with: launch, dependencies: tool),
}

actor = executable('actor', 'actor.c', kwargs: mpi_program)
exchange = executable(
  'exchange',
  'exchange.c',
  include_directories: internal_include,
  link_with: [core, transports, support],
  dependencies: [threads, dl],
  build_by_default: false,
)

scripts = {'failures': [], 'hostfiles': [], 'hydra': [], 'joining': [], 'options': [], 'output': [], 'signals': []}
scripts += {'containers': [], 'grace': [], 'killing': [], 'allocations': [], 'every_option': [], 'placement': []}
# This compiles programs of its own, which know nothing of a sanitizer.
if get_option('b_sanitize') == 'none'
  scripts += {'header': []}
endif

# These start cluster launchers on simulated hosts, between which the jobs need a network.
on_hosts = pmix.found() ? ['launchers', 'slurm'] : []
foreach script : on_hosts
  scripts += {script: plugins}
endforeach

foreach script, needs : scripts
  test(
    'tools/' + script,
    python,
    args: ['-B', files(script + '.py')],
    env: {'BUILD_DIR': meson.project_build_root(), 'SANITIZED': (get_option('b_sanitize') != 'none').to_string()},
    depends: [mpiexec, actor, exchange, needs],
    suite: script in on_hosts ? 'network' : 'tools',
    timeout: 180,
  )
endforeach
