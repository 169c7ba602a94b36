bench_sources = files(
  'collectives.c',
  'common.c',
  'connect.c',
  'engine.c',
  'files.c',
  'footprint.c',
  'hop.c',
  'main.c',
  'p2p.c',
  'relay.c',
  'requests.c',
  'sweep_collectives.c',
  'sweep_datatypes.c',
  'sweep_objects.c',
  'sweep_p2p.c',
  'sweep_windows.c',
  'tenfold.c',
  'threads.c',
  'windows.c',
)

minimpi_bench = executable(
  'minimpi-bench',
  bench_sources,
  dependencies: [minimpi_dep, threads, cc.find_library('rt', required: false)],
  install: true,
  install_rpath: installed_rpath,
)

if has_fortran
  fortran_targets += executable(
    'minimpi-bench-fortran',
    'bindings.f90',
    fortran_args: fc.get_supported_arguments('-Wno-unused-parameter'),
    dependencies: minimpi_fortran_dep,
    install: true,
    install_rpath: installed_rpath,
  )
endif
