library_sources += files(
  'launcher.c',
  'launcher_alone.c',
  'pmi.c',
  'pmi_connect.c',
  'pmi_keeper.c',
  'pmi_mapping.c',
  'pmi_variables.c',
  'pmi_wire.c',
)
if pmix.found()
  library_sources += files('pmix.c', 'pmix_services.c', 'pmix_store.c')
endif
