library_sources += files('check.c')
