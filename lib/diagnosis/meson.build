library_sources += files('causes.c', 'describe.c', 'diagnosis.c', 'near_miss.c', 'pending.c', 'retract.c', 'windows.c')
