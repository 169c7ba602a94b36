# Targets for libFuzzer, which `run` in this folder builds and runs. They exist only in a build with clang and ASan.
#   'NAME': {} is NAME.c with its seeds in NAME.seeds, linked with the library's internals. It may have the keys
#   'sources' (more files), 'dependencies', and 'wrap' (functions for the linker's --wrap).
fuzz_targets = {
  'pmi_mapping': {},
  'settings': {},
}

if cc.get_id() == 'clang' and get_option('b_sanitize').startswith('address')
  fuzzed = static_library(
    'fuzzed',
    [library_sources, transport_sources, support_sources],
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
      c_args: '-fsanitize=fuzzer-no-link',
      link_args: ['-fsanitize=fuzzer', wraps],
      link_with: fuzzed,
      include_directories: internal_include,
      dependencies: [threads, dl, target.get('dependencies', [])],
      build_by_default: false,
    )
  endforeach
endif
