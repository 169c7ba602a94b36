library_sources += files(
  'causes.c',
  'counters.c',
  'describe.c',
  'diagnosis.c',
  'near_miss.c',
  'pending.c',
  'report.c',
  'retract.c',
  'windows.c',
)
