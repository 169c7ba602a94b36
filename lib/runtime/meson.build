library_sources += files(
  'object.c',
)
