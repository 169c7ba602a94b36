# Each folder adds to these lists. docs/contributing.md describes the keys of an entry.
#   mpi_tests:  {'source': 'p2p/probe.c', 'ranks': [2, 5]}, a program that checks itself
#   unit_tests: {'source': 'support/pool.c'}, a cmocka program linked with the library's internals
mpi_tests = []
unit_tests = []

subdir('harness')
subdir('api')
subdir('support')
subdir('core')
subdir('init')
subdir('p2p')
subdir('datatype')
subdir('comm')
subdir('construct')
subdir('coll')
subdir('window')
subdir('io')
subdir('dynamic/loss')
subdir('dynamic')
subdir('cases')
subdir('tools')
subdir('pmi')
subdir('progress')
subdir('diagnosis')
subdir('fuzz')
subdir('packaging')
subdir('fortran')
subdir('fronts')
subdir('transports')
subdir('transports/network')
subdir('transports/tcp')
subdir('transports/contexts') # after those that go through the networks
subdir('dynamic/spawn')

test_libraries = [threads, dl, cc.find_library('m', required: false)]

# What each variant puts before the command. Meson sets LD_LIBRARY_PATH itself, so ours has to come after that.
variants = {
  'plain': [],
  'tiny': ['LD_LIBRARY_PATH=' + tiny_library_dir],
  'denied': [deny, 'process_vm_readv,process_vm_writev'],
}
mpi_test_keys = [
  'source', 'ranks', 'name', 'args', 'env', 'timeout', 'variants', 'deny', 'serial', 'threads', 'expect', 'one_node',
  'faults', 'depends', 'no_library', 'c_args',
]

programs = {}
foreach entry : mpi_tests
  source = entry['source']
  foreach key : entry.keys()
    assert(key in mpi_test_keys, 'the entry of @0@ has the unknown key "@1@"'.format(source, key))
  endforeach
  stem = fs.parent(source) / fs.stem(source)
  folder = fs.name(fs.parent(source))
  if source not in programs
    programs += {source: executable(
      stem.underscorify(),
      source,
      c_args: entry.get('c_args', []),
      include_directories: internal_include,
      dependencies: ['faults' in entry ? faulty_dep : minimpi_dep, test_libraries],
      build_by_default: false,
    )}
  endif

  wrappers = 'deny' in entry ? [deny, ','.join(entry['deny'])] : []
  wrappers += entry.get('faults', '') == 'each' ? each_fault : []
  if 'expect' in entry
    wrappers += expect
    foreach key, values : entry['expect']
      foreach value : [] + values # one value, or a list
        wrappers += ['--' + key, '@0@'.format(value)]
      endforeach
    endforeach
    wrappers += '--'
  endif

  arguments = entry.get('args', [])
  name = 'name' in entry ? entry['name'] : ' '.join([stem, arguments])
  foreach ranks : entry['ranks']
    launcher = ranks == 0 ? [] : [emulator, mpiexec, '-n', ranks.to_string()]
    foreach variant : entry.get('variants', variants.keys())
      test(
        '@0@ n=@1@ @2@'.format(name, ranks, variant),
        env,
        args: ['TEST_VARIANT=' + variant, variants[variant], wrappers, launcher, emulator, programs[source], arguments],
        env: entry.get('env', {}),
        depends: [variant == 'tiny' ? tiny_library : [], entry.get('depends', [])],
        suite: [variant, folder] + (entry.get('threads', false) ? ['threads'] : []),
        timeout: entry.get('timeout', 60),
        is_parallel: not entry.get('serial', false),
      )
    endforeach
  endforeach

  checked_ranks = 0
  is_checked = folder in checked_folders and source not in unchecked_tests and 'faults' not in entry
  foreach ranks : is_checked ? entry['ranks'] : []
    if checked_ranks < 3 and ranks <= 8 and 'stderr' not in entry.get('expect', {})
      checked_ranks = ranks
    endif
  endforeach
  if checked_ranks > 0
    test(
      '@0@ n=@1@ checked'.format(name, checked_ranks),
      env,
      args: [
        'TEST_VARIANT=plain',
        wrappers,
        [emulator, mpiexec, '-n', checked_ranks.to_string()],
        [emulator, programs[source], arguments],
      ],
      env: entry.get('env', {}) + checking,
      depends: [check_helpers, entry.get('depends', [])],
      suite: 'checked',
      timeout: entry.get('timeout', 60),
      is_parallel: not entry.get('serial', false),
    )
  endif

  foreach library, names : foreign_tests
    if name in names and entry['ranks'] != [0] # a front needs a launcher
      ranks = entry['ranks'][entry['ranks'].length() > 1 and entry['ranks'][-1] > 8 ? -2 : -1].to_string()
      test(
        '@0@ n=@1@ for @2@'.format(name, ranks, library),
        env,
        args: ['TEST_VARIANT=plain', foreign, library, source, '--', wrappers, mpiexec, '-n', ranks, 'PROGRAM', arguments],
        env: entry.get('env', {}) + foreign_env,
        depends: [foreign_needs, entry.get('depends', [])],
        suite: 'fronts',
        timeout: entry.get('timeout', 60),
        is_parallel: not entry.get('serial', false),
      )
    endif
  endforeach

  # Networks are slow to load, so one count has to do. From 3 ranks on, two hosts mix shared memory and the network.
  network_ranks = 0
  foreach ranks : 'one_node' in entry or 'faults' in entry ? [] : entry['ranks']
    if network_ranks < 3
      network_ranks = ranks
    endif
  endforeach
  is_pair = network_ranks == 2 and mpiexec not in arguments # which would start further jobs
  foreach variant, network : network_ranks < 2 ? {} : networks
    if 'no_library' in entry and variant.split('_')[-1] in libraries
      continue
    endif
    test(
      '@0@ n=@1@ @2@'.format(name, network_ranks, variant),
      env,
      args: [
        'TEST_VARIANT=' + variant,
        network['before'],
        wrappers,
        is_pair ? network.get('pair_launcher', network['launcher']) : network['launcher'],
        ['-n', network_ranks.to_string(), programs[source], arguments],
      ],
      env: entry.get('env', {}),
      depends: network['plugin'],
      suite: [variant, variant + '_' + folder],
      timeout: entry.get('timeout', 60),
      is_parallel: not entry.get('serial', false),
    )
  endforeach
endforeach

subdir('transports/psm')
subdir('transports/relay')
subdir('coll/levels')
subdir('transports/verbs')
subdir('coll/uneven')

add_test_setup('one_node', exclude_suites: networks.keys() + ['network', 'psm', 'relay', 'verbs', 'source', 'fronts'], is_default: true)
add_test_setup('everything')

cmocka = dependency('cmocka', method: 'pkg-config', required: false)
if cmocka.found()
  foreach entry : unit_tests
    stem = fs.parent(entry['source']) / fs.stem(entry['source'])
    program = executable(
      stem.underscorify(),
      entry['source'],
      include_directories: internal_include,
      link_with: [core, transports, support],
      dependencies: [cmocka, test_libraries, entry.get('dependencies', [])],
      build_by_default: false,
    )
    test(stem, program, suite: ['unit', fs.name(fs.parent(stem))], timeout: entry.get('timeout', 60))
  endforeach
elif get_option('tests').enabled()
  error('cmocka was not found: install libcmocka-dev (Debian), or libcmocka-devel (Fedora)')
else
  warning('cmocka was not found, so the unit tests are left out: install libcmocka-dev (Debian)')
endif
subdir('transports/choice')
