if not has_fortran
  subdir_done()
endif

# gfortran reports each constant of mpif.h that a procedure does not use.
fortran_program = {
  'dependencies': minimpi_fortran_dep,
  'fortran_args': fc.get_supported_arguments('-Wno-unused-parameter'),
  'override_options': ['optimization=0'],
  'build_by_default': false,
}
check = static_library('check', 'check.f90', kwargs: fortran_program)
fortran_tests = {
  'arguments': ['arguments.f90'],
  'files': ['files.f90'],
  'header': ['header.f'],
  'mixed': ['mixed.f90', 'mixed.c'],
  'modern': ['modern.f90'],
  'sections': ['sections.f90'],
  'spawning': ['spawning.f90'],
}
foreach name, sources : fortran_tests
  program = executable(
    name,
    sources,
    include_directories: internal_include,
    link_with: check,
    link_language: 'fortran',
    kwargs: fortran_program,
  )
  test('fortran/' + name, mpiexec, args: ['-n', '3', program], suite: 'fortran', timeout: 60)
endforeach
