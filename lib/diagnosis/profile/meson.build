library_sources += files('profile.c')
