# The ABIs of other libraries, and the module that makes the loader take them. See docs/prebuilt.md.
has_fronts = get_option('fronts').disable_auto_if(meson.is_subproject()).require(
  host_machine.cpu_family() in ['x86_64', 'aarch64'] and host_machine.endian() == 'little' and
  cc.has_header_symbol('link.h', 'LAV_CURRENT', args: '-D_GNU_SOURCE'),
  error_message: 'the fronts need x86-64 or little-endian aarch64, and glibc',
).allowed()
front_targets = []
if not has_fronts
  subdir_done()
endif

generated = run_command(python, files('../api/generate'), '--fronts', meson.project_build_root(), check: false)
if generated.returncode() != 0
  error(generated.stderr().strip())
endif

front_targets += shared_library(
  'redirect',
  ['loader/bare.c', 'loader/redirect.c', 'loader/static_tls.c', '../lib/core/abis.c'],
  name_prefix: '',
  c_args: ['-ffreestanding', '-fno-stack-protector', cc.get_supported_arguments('-fno-tree-loop-distribute-patterns')],
  link_args: '-nostdlib',
  kwargs: binding_part,
  override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lundef=true'],
  install: true,
  install_dir: libdir / 'minimpi',
)

front_targets += fs.copyfile('loader/redirect.supp', install: true, install_dir: libdir / 'minimpi')

front_sources = frame_source + files('callbacks.c', 'errors.c', 'extensions.c', 'queries.c', 'removed.c', 'start.c')
foreach front : ['mpich', 'open_mpi']
  here = meson.current_build_dir() / front
  front_part = {
    'include_directories': [internal_include, include_directories(front)],
    'gnu_symbol_visibility': 'hidden',
    'dependencies': declare_dependency(compile_args: '-DFRONT'),
  }
  # The library keeps pointers into a front, so that is never unloaded.
  installed = front_part + {
    'name_prefix': 'libminimpi_',
    'link_args': '-Wl,-z,nodelete',
    'install': true,
    'install_dir': libdir / 'minimpi',
    'install_rpath': '$ORIGIN:$ORIGIN/..',
  }
  entry_points = {}
  foreach name, flags : {'': entry_point_flags, 'fortran_': entry_point_flags, 'fortran_profiling_': '-O0'}
    source = here / name + 'entry_points.c'
    entry_points += {name: static_library(front + '_' + name + 'entry_points', source, c_args: flags, kwargs: front_part)}
  endforeach
  c_front = shared_library(
    front,
    [front_sources, front / 'symbols.c'],
    link_whole: entry_points[''],
    link_with: libminimpi,
    kwargs: installed + {'dependencies': [front_part['dependencies'], dl]},
  )
  front_targets += c_front
  front_targets += shared_library(
    front + '_fortran',
    [fortran_sources, front / 'modules.c'],
    link_whole: [entry_points['fortran_'], entry_points['fortran_profiling_']],
    link_with: [c_front, libminimpi],
    kwargs: installed,
  )
endforeach
