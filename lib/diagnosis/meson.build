library_sources += files(
  'causes.c',
  'counters.c',
  'describe.c',
  'diagnosis.c',
  'mailbox.c',
  'memo.c',
  'near_miss.c',
  'pending.c',
  'report.c',
  'retract.c',
  'wait_report.c',
  'windows.c',
)
subdir('check')
subdir('profile')
