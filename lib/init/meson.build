library_sources += files(
  'binding.c',
  'convert.c',
  'init.c',
  'lifetime.c',
  'session.c',
)
