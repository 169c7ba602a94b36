# Targets for libFuzzer, which `run` in this folder builds and runs. They exist only in a build with clang and ASan.
#   'NAME': {} is NAME.c with its seeds in NAME.seeds, linked with the library's internals. It may have the keys
#   'sources' (more files), 'dependencies', and 'wrap' (functions for the linker's --wrap).
launcher_sources = [launch_sources, tool_sources]
fuzz_targets = {
  'frames': {
    'sources': ['isolate.c', 'mirror.c'],
    'wrap': ['node_transport', 'launcher_open', 'pthread_create', 'sched_yield'],
  },
  'handshake': {'wrap': ['malloc']},
  'options': {'sources': ['isolate.c', launcher_sources], 'wrap': ['fopen64', 'tool_fail', 'tool_finish']},
  'pmi_client': {'sources': 'isolate.c', 'wrap': ['pmi_connect', 'pmi_park', 'calloc']},
  'packets': {'sources': net_sources},
  'pmi_mapping': {},
  'pmi_server': {'sources': ['isolate.c', launcher_sources], 'wrap': ['kill']},
  'port_name': {},
  'settings': {},
  'tcp': {},
}

if cc.get_id() == 'clang' and get_option('b_sanitize').startswith('address')
  fuzzed = static_library(
    'fuzzed',
    [library_sources, scalar_sources, kernel_sources, transport_sources, support_sources],
    c_args: '-fsanitize=fuzzer-no-link',
    kwargs: part,
    build_by_default: false,
  )
  foreach name, target : fuzz_targets
    wraps = []
    foreach function : target.get('wrap', [])
      wraps += '-Wl,--wrap=' + function
    endforeach
    executable(
      name,
      [name + '.c', target.get('sources', [])],
      c_args: ['-fsanitize=fuzzer-no-link', tool_flags],
      link_args: ['-fsanitize=fuzzer', wraps],
      link_with: fuzzed,
      include_directories: internal_include,
      dependencies: [threads, dl, target.get('dependencies', [])],
      build_by_default: false,
    )
  endforeach
endif
