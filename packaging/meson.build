# What an installation has besides the shared library and the programs. Installed files find each other by relative
# paths, so the tree can be moved.
bindir = get_option('bindir')
libdir = get_option('libdir')
includedir = get_option('includedir')

to_prefix = {}
foreach name, directory : {'bin': bindir, 'pkgconfig': libdir / 'pkgconfig'}
  steps = []
  foreach step : directory.split('/')
    steps += '..'
  endforeach
  to_prefix += {name: '/'.join(steps)}
  if fs.is_absolute(directory) or fs.is_absolute(includedir)
    error('bindir, libdir and includedir must lie within the prefix')
  endif
endforeach
installed_rpath = '$ORIGIN' / to_prefix['bin'] / libdir

# A subproject may install a file from the build tree only if Meson has made it.
configure_file(output: 'mpi.h', command: ['cat', build_include_dir / 'mpi.h'], capture: true, install_dir: includedir)
install_headers('../include/mpi-ext.h')
install_subdir('../include/minimpi', install_dir: includedir)

# The loader sees one file behind all names, so a process that uses several has one copy of the state.
foreach name : library_names
  install_symlink(name + '.so', pointing_to: 'libmpi_abi.so.1', install_dir: libdir)
endforeach
install_symlink('libmpi.a', pointing_to: 'libminimpi.a', install_dir: libdir)

objcopy = find_program('objcopy', required: false)
ar = find_program('ar', required: false)
if not objcopy.found() or not ar.found()
  error('the static library needs objcopy and ar: install binutils')
endif
make_archive = [find_program('make-archive'), objcopy, ar, '@OUTPUT@', cc.cmd_array(),
                '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive']
archive = custom_target(
  'libminimpi.a',
  input: [core, transports, support],
  output: 'libminimpi.a',
  command: make_archive,
  install: true,
  install_dir: libdir,
)
meson.override_dependency(
  'minimpi',
  declare_dependency(link_with: archive, include_directories: public_include, dependencies: [threads, dl]),
  static: true,
)

package_facts = {
  'TO_PREFIX': to_prefix['pkgconfig'],
  'LIBDIR': libdir,
  'INCLUDEDIR': includedir,
  'VERSION': meson.project_version(),
}
configure_file(
  input: 'minimpi.pc.in',
  output: 'minimpi.pc',
  configuration: package_facts,
  install_dir: libdir / 'pkgconfig',
)
