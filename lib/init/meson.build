library_sources += files(
  'binding.c',
  'convert.c',
  'init.c',
  'lifetime.c',
  'other_libraries.c',
  'session.c',
)
