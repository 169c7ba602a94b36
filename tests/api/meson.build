mpi_tests += {
  'source': 'api/exports.c',
  'name': 'api/exports',
  'ranks': [0],
  'variants': ['plain'],
  'args': [build_include_dir / 'mpi.h'],
}

foreach script : ['abi', 'generator']
  test('api/' + script, python, args: ['-B', files(script + '.py')], env: {'BUILD_DIR': meson.project_build_root()}, suite: 'api', timeout: 120)
endforeach

mpi_tests += [
  {'source': 'api/profiling.c', 'ranks': [0, 2], 'variants': ['plain']},
]
