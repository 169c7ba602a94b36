library_sources += files(
  'name.c',
  'name_file.c',
)
