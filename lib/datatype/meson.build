library_sources += files(
  'predefined.c',
)
