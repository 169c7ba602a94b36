# The suite "verbs": both plugins on Soft-RoCE, in an emulated machine. Each test boots one, and `run` says what it does.
verbs_programs = [conformance, stall_programs, instances, network_check, actors['ring']]
foreach name : ['counts', 'pools']
  verbs_programs += executable(name, name + '.c', export_dynamic: true, kwargs: mpi_program + {'dependencies': [minimpi_dep, dl]})
endforeach
foreach source : [
  'cases/all_pairs.c', 'cases/bsend_backlog.c', 'cases/handshake_memory.c', 'cases/lost_wakeup.c',
  'coll/barrier.c', 'coll/same_bits.c', 'dynamic/loss/messages.c', 'dynamic/loss/windows.c', 'io/calls.c',
  'construct/split.c', 'datatype/bottom.c', 'p2p/modes.c', 'window/huge_window.c', 'window/mixed_locks.c',
  'window/sleeping_target.c', 'window/stopped_target.c', 'window/transfer.c', 'comm/lifetime.c',
  'core/alloc_mem.c', 'init/sessions.c',
]
  verbs_programs += programs[source]
endforeach

# UCX changed its protocols in 1.16, and dropped the old ones in 1.22.
other_versions = {'ucx': ['ucx=1.18', 'ucx=1.22'], 'ofi': ['libfabric=2.6']}
foreach name, packages : other_versions
  if name in networks
    test(
      'transports/verbs ' + name,
      find_program('../../harness/guest'),
      args: [files('run'), meson.project_build_root(), name],
      env: {'GUEST_CPUS': '1', 'GUEST_MEMORY': '1024', 'GUEST_SECONDS': '900'},
      depends: [verbs_programs, mpiexec, networks[name]['plugin']],
      suite: 'verbs',
      timeout: 960,
      priority: 1,
    )
    foreach package : packages
      test(
        'transports/verbs ' + package,
        find_program('other-version'),
        args: [meson.project_build_root(), name, package],
        env: {'GUEST_CPUS': '1', 'GUEST_MEMORY': '1024', 'GUEST_SECONDS': '400'},
        depends: [verbs_programs, mpiexec, networks[name]['plugin']],
        suite: 'verbs',
        timeout: 460,
      )
    endforeach
  endif
endforeach

# It needs no device, only the emulated machine.
test(
  'transports/numa',
  find_program('../../harness/guest'),
  args: [mpiexec, '--bind-to', 'core', '-n', '2', executable('numa', '../numa.c', kwargs: mpi_program)],
  env: {'GUEST_NUMA': '1', 'GUEST_MEMORY': '1024', 'GUEST_SECONDS': '120'},
  suite: 'verbs',
  timeout: 180,
)
