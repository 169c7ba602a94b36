library_sources += files(
  'attribute.c',
  'call.c',
  'convert.c',
  'counters.c',
  'environment.c',
  'errhandler.c',
  'error.c',
  'error_class.c',
  'info.c',
  'init.c',
  'launcher.c',
  'launcher_alone.c',
  'memory.c',
  'object.c',
  'pmi.c',
  'pmi_connect.c',
  'pmi_keeper.c',
  'pmi_mapping.c',
  'query.c',
  'report.c',
  'runtime.c',
  'session.c',
  'tool.c',
  'unsupported.c',
)
if pmix.found()
  library_sources += files('pmix.c', 'pmix_services.c')
endif
