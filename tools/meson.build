tool = declare_dependency(
  link_with: [static_library('tool', 'tool.c', include_directories: internal_include), support],
  include_directories: internal_include,
  dependencies: [threads, dl],
)

mpiexec = executable(
  'mpiexec',
  'launch/binding.c',
  'launch/command.c',
  'launch/descendants.c',
  'launch/job.c',
  'launch/main.c',
  'launch/options.c',
  'launch/output.c',
  'launch/server.c',
  'launch/spawn.c',
  'launch/store.c',
  'launch/supervisor.c',
  dependencies: tool,
  install: true,
)
