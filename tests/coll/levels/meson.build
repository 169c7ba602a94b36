# The collectives on machines that hwloc makes up. Only the ranks' binding is a stand-in.
binding = static_library('binding', 'binding.c', include_directories: internal_include, build_by_default: false)
binding_wraps = ['-Wl,--wrap=localities_open', '-Wl,--wrap=processors_allowed']
bound_program = {
  'include_directories': internal_include,
  'link_whole': binding,
  'link_with': [core, transports, support],
  'dependencies': test_libraries,
  'build_by_default': false,
}

count_wraps = []
foreach name : ['step_send', 'step_receive', 'step_receive_and_wait', 'schedule_wait', 'arena_reserve', 'arena_publish',
                'arena_write', 'arena_find_part']
  count_wraps += '-Wl,--wrap=' + name
endforeach
counts = executable('counts', 'counts.c', link_args: binding_wraps + count_wraps, kwargs: bound_program)
test(
  'coll/levels/counts',
  env,
  args: [emulator, mpiexec, '-n', '24', emulator, counts],
  env: {'HWLOC_SYNTHETIC': 'package:2 numa:2 l3:2 core:3 pu:1', 'TEST_BINDING': '7/24'},
  suite: 'coll',
  timeout: 120,
)

# In rank order, with a last domain of one rank; and scattered, in domains of different sizes.
foreach name : ['property', 'same_bits']
  objects = programs['coll/@0@.c'.format(name)].extract_all_objects(recursive: false)
  program = executable(name, objects: objects, link_args: binding_wraps, kwargs: bound_program)
  foreach step, ranks : {'1': '7', '5': '9'}
    test(
      'coll/levels/@0@ n=@1@'.format(name, ranks),
      env,
      args: [emulator, mpiexec, '-n', ranks, emulator, program],
      env: {'HWLOC_SYNTHETIC': 'package:2 l3:2 core:3 pu:1', 'TEST_BINDING': step + '/12'},
      suite: 'coll',
      timeout: 120,
    )
  endforeach
endforeach
