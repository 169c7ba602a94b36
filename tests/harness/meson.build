# For executable(): an MPI program that only tests run.
mpi_program = {'include_directories': internal_include, 'dependencies': [minimpi_dep, threads], 'build_by_default': false}

deny = executable('deny', 'deny.c', build_by_default: false)
env = find_program('env')
expect = files('expect')
cluster = files('cluster')
# What a cross file puts before mpiexec and each rank. Meson's exe_wrapper would reach only a test's first word.
emulator = meson.get_external_property('emulator', [])

# The library again, with queues so small that they are always full. Tests reach it through LD_LIBRARY_PATH.
tiny_transports = static_library(
  'tiny_transports',
  transport_sources,
  c_args: '-DSHM_TINY_RINGS',
  kwargs: part,
  build_by_default: false,
)
tiny_library = shared_library(
  'mpi_abi',
  link_whole: [core, tiny_transports, support],
  kwargs: shared,
  build_by_default: false,
)
tiny_library_dir = meson.current_build_dir()

# The variants in which ranks talk through a network: what comes before the command, and what starts the ranks.
libraries = {}
foreach network : ['ucx', 'ofi']
  if is_variable(network + '_plugin')
    libraries += {network: {
      # Meson has malloc fill what it gives, which would make the libraries' large, untouched buffers count as growth.
      'before': ['MALLOC_PERTURB_=0', 'MINIMPI_NETWORK=' + network, cluster, '2'],
      'launcher': 'mpiexec.hydra',
      'plugin': get_variable(network + '_plugin'),
    }}
  endif
endforeach
networks = libraries + {'tcp': {'before': ['MINIMPI_NETWORK=tcp', cluster, '2'], 'launcher': 'mpiexec.hydra', 'plugin': []}}

# The library once more, linked into a test so that its allocations and system calls can be failed.
each_fault = files('each-fault')
with_each_fault = {'faults': 'each', 'variants': ['plain'], 'timeout': 180}
fault_wraps = []
foreach line : fs.read('fault.c').split('\n')
  if line.startswith('FALLIBLE')
    fault_wraps += '-Wl,--wrap=' + line.split('(')[1].split(',')[0]
  endif
endforeach
faulty_dep = declare_dependency(
  link_whole: static_library('fault', 'fault.c', include_directories: internal_include, build_by_default: false),
  link_with: [core, transports, support],
  link_args: fault_wraps,
)
