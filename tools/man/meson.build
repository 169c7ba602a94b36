man1 = get_option('mandir') / 'man1'
completions = get_option('datadir') / 'bash-completion' / 'completions'
generated_pages = custom_target(
  'manuals',
  command: [python, files('render'), '@OUTDIR@'],
  output: [
    'option_rows.c', 'mpiexec.1', 'mpicc.1', 'minimpi-info.1', 'minimpi-run.1', 'minimpi-bench.1', 'minimpi-check.1',
    'minimpi-where.1', 'minimpi-settings.7', 'mpiexec',
  ],
  install_dir: [false, man1, man1, man1, man1, man1, man1, man1, get_option('mandir') / 'man7', completions],
  install: true,
  depend_files: files(
    '../../bench/main.c',
    '../../progress/settings.c',
    '../check.c',
    '../info/main.c',
    '../launch/options/table.txt',
    '../mpicc.in',
    '../run.c',
    '../where.c',
    'completion.bash.in',
    'mpiexec.1.in',
    'option_table.py',
    'settings.7.in',
  ),
)
option_rows = generated_pages[0]

install_symlink('mpirun', pointing_to: 'mpiexec', install_dir: completions)
install_symlink('mpirun.1', pointing_to: 'mpiexec.1', install_dir: man1)
foreach name : ['mpicxx', 'mpic++', 'mpifort', 'mpif90', 'mpif77']
  install_symlink(name + '.1', pointing_to: 'mpicc.1', install_dir: man1)
endforeach
