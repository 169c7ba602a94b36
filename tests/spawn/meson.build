names_here = {'MINIMPI_NAME_DIR': meson.current_build_dir()}
mpi_tests += [
  {'source': 'spawn/bad_input.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'spawn/generations.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'spawn/generations.c', 'ranks': [3], 'threads': true},
  {'source': 'spawn/keys.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'spawn/name_files.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'spawn/names.c', 'ranks': [0, 2], 'variants': ['plain'], 'env': names_here},
]

relative = executable(
  'relative',
  'relative.c',
  include_directories: internal_include,
  dependencies: minimpi_dep,
  build_by_default: false,
)
test(
  'spawn/lifetimes',
  python,
  args: ['-B', files('lifetimes.py')],
  env: {'PYTHONPATH': meson.project_source_root() / 'tests/tools', 'BUILD_DIR': meson.project_build_root()},
  depends: [mpiexec, relative],
  suite: 'spawn',
  timeout: 180,
)
