# These compile programs of their own, which know nothing of a sanitizer.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

packaging_env = {
  'PYTHONPATH': '@0@/tests/tools:@0@/bench'.format(meson.project_source_root()),
  'BUILD_DIR': meson.project_build_root(),
  'PREFIX': get_option('prefix'),
  'BINDIR': bindir,
  'LIBDIR': libdir,
  'INCLUDEDIR': includedir,
  'PLUGINS': ' '.join(plugin_arguments.keys()),
}
foreach script, needs : {
  'installation': [mpiexec, info, library_link, archive, minimpi_bench, plugins],
  'missing': [],
  'plots': [],
  'source': [],
}
  test(
    'packaging/' + script,
    python,
    args: ['-B', files(script + '.py')],
    env: packaging_env,
    depends: needs,
    # That one builds the library three times, and runs these tests again.
    suite: script == 'source' ? 'source' : 'packaging',
    timeout: script == 'source' ? 900 : 180,
    priority: 1,
  )
endforeach
