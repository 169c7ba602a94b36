library_sources += files(
  'convert.c',
  'init.c',
  'lifetime.c',
  'session.c',
)
