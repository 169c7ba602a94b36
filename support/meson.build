support_sources += files(
  'capacity.c',
  'code_file.c',
  'copy.c',
  'descriptor.c',
  'elf_file.c',
  'ending.c',
  'greeting.c',
  'hardware.c',
  'helper.c',
  'huge_pages.c',
  'id_table.c',
  'internet.c',
  'keyed_queue.c',
  'local_socket.c',
  'message.c',
  'ordered_map.c',
  'place.c',
  'place_name.c',
  'pool.c',
  'process.c',
  'python.c',
  'rank_list.c',
  'shared_store.c',
  'siphash.c',
  'space.c',
  'streams.c',
  'system.c',
  'threads.c',
  'variables.c',
)

to_helpers = get_option('libdir') / 'minimpi'
helper_folders = configuration_data()
helper_folders.set_quoted('INSTALLED_HELPERS', get_option('prefix') / to_helpers)
foreach step : get_option('bindir').split('/')
  to_helpers = '..' / to_helpers
endforeach
helper_folders.set_quoted('BINDIR_TO_HELPERS', to_helpers)
support_sources += configure_file(input: 'helper_folders.c.in', output: 'helper_folders.c', configuration: helper_folders)
