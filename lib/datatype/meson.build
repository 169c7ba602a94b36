library_sources += files(
  'copy.c',
  'cursor.c',
  'datatype.c',
  'layout.c',
  'predefined.c',
  'serialize.c',
)
