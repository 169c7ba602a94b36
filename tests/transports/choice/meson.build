# Each plugin's own objects, over a library that only lists devices.
foreach name, library : cmocka.found() ? libraries : {}
  program = executable(
    'choice_' + name,
    name + '.c',
    objects: library['plugin'].extract_all_objects(recursive: false),
    dependencies: [plugin_arguments[name]['dependencies'], cmocka],
    link_args: [
      '-Wl,--wrap=host_interfaces,--wrap=net_lock_limit',
      name == 'ucx' ? '-Wl,--wrap=read_number,--wrap=read_short_file' : '-Wl,--wrap=access,--wrap=dlopen',
    ],
    build_by_default: false,
  )
  test(
    'transports/choice/' + name,
    program,
    env: {
      'HWLOC_XMLFILE': meson.current_source_dir() / 'two_sockets.xml',
      'RECORDED': meson.current_source_dir() / 'recorded',
    },
    suite: ['unit', 'choice'],
  )
endforeach
