library_sources += files(
  'causes.c',
  'describe.c',
  'diagnosis.c',
  'ending.c',
  'near_miss.c',
  'pending.c',
  'retract.c',
  'streams.c',
  'windows.c',
)
