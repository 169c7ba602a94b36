library_sources += files(
  'connect.c',
  'join.c',
  'name.c',
  'name_file.c',
  'port.c',
  'port_name.c',
)
