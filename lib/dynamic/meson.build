library_sources += files(
  'connect.c',
  'join.c',
  'name.c',
  'name_file.c',
  'port.c',
  'port_name.c',
  'spawn.c',
  'spawn_child.c',
  'spawn_program.c',
  'spawn_start.c',
)

# Where spawning finds mpiexec.
to_bindir = get_option('bindir')
foreach step : get_option('libdir').split('/')
  to_bindir = '..' / to_bindir
endforeach
directories = configuration_data()
directories.set_quoted('LIBDIR_TO_BINDIR', to_bindir)
directories.set_quoted('INSTALLED_BINDIR', get_option('prefix') / get_option('bindir'))
library_sources += configure_file(input: 'directories.c.in', output: 'directories.c', configuration: directories)
