names_here = {'MINIMPI_NAME_DIR': meson.current_build_dir()}
mpi_tests += [
  {'source': 'dynamic/spawn/bad_input.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'dynamic/spawn/faults.c', 'ranks': [0], 'variants': ['plain'], 'faults': 'within', 'env': names_here},
  {'source': 'dynamic/spawn/generations.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'dynamic/spawn/generations.c', 'ranks': [3]},
  {'source': 'dynamic/spawn/keys.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'dynamic/spawn/name_files.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'dynamic/spawn/names.c', 'ranks': [0, 2], 'variants': ['plain'], 'env': names_here},
]

spawn_programs = []
foreach name : ['generations', 'names', 'relative']
  spawn_programs += executable(name, name + '.c', kwargs: mpi_program)
endforeach
foreach script : pmix.found() ? ['lifetimes', 'other_launchers'] : ['lifetimes']
  test(
    'dynamic/spawn/' + script,
    python,
    args: ['-B', files(script + '.py')],
    env: {'PYTHONPATH': meson.project_source_root() / 'tests/tools', 'BUILD_DIR': meson.project_build_root()},
    depends: [mpiexec, spawn_programs, plugins],
    suite: script == 'lifetimes' ? 'spawn' : 'network',
    timeout: 180,
  )
endforeach
