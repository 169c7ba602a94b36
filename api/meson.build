# The sources are generated while Meson configures, so no target has to wait for mpi.h. Reading a file makes Meson
# configure again when it changes.
foreach input : [
  'c_binding.py', 'callbacks.txt', 'constants.txt', 'extensions.txt', 'fortran_entry_points.py', 'fortran_modules.py',
  'fortran_procedures.py', 'front_entry_points.py', 'functions.txt', 'kinds.txt', 'modules.f90.in', 'mpi.h.in',
  'other_abis.py', 'other_abis.txt', 'removed.txt', 'table.py', 'watched_calls.py',
]
  fs.read(input)
endforeach
python = find_program('python3')
generated = run_command(python, files('generate'), '--sources', meson.project_build_root(), check: false)
if generated.returncode() != 0
  error(generated.stderr().strip())
endif

# With these links the build tree has all public headers in one folder, as an installation has.
build_include_dir = meson.project_build_root() / 'include'
foreach name : ['minimpi', 'mpi-ext.h']
  run_command('ln', '-sf', meson.project_source_root() / 'include' / name, build_include_dir, check: true)
endforeach
