# libfabric's PSM providers: psm3 between two simulated hosts, and psm2 on a stand-in device. FI_PROVIDER leaves
# libfabric no other, so a test that passes has used them.
if not is_variable('ofi_plugin')
  subdir_done()
endif

with_provider = files('with-provider')
psm3 = [cluster, '2', with_provider, 'psm3']
psm2 = [cluster, '1', with_provider, 'psm2']
psm_programs = {
  'cases/all_pairs.c': '4',
  'coll/same_bits.c': '3',
  'p2p/layouts.c': '2',
  'p2p/modes.c': '2',
  'progress/affinity.c': '2',
  'window/sleeping_target.c': '2',
  'window/transfer.c': '3',
}

# PSM waits for, or aborts over, a process that has died, so its foreign processes only come and go.
visits = ['CONFORMANCE_FATES=1', 'CONFORMANCE_VISITS=0']
psm_commands = {
  'conformance psm3': [visits, psm3, '/run/cluster/agent', 'node1', conformance, ofi_plugin],
  'conformance psm2': [visits, psm2, conformance, ofi_plugin],
  'hosts that choose different providers': [
    [psm3, expect, '--status', 'failure', '--stderr', 'cannot reach', '--stderr', 'FI_PROVIDER chooses one for all'],
    ['--', 'mpiexec.hydra', '-n', '1', actors['ring'], ':', '-n', '1', 'env', 'FI_PROVIDER=tcp', actors['ring']],
  ],
  'a rank that is held': [
    'PYTHONPATH=' + scene_variables['PYTHONPATH'], 'BUILD_DIR=' + scene_variables['BUILD_DIR'],
    [psm3, python.full_path(), '-B', files('../network/hosts.py'), actors['ring'], 'held'],
  ],
  'an adapter whose link is down': [
    [psm2, 'sh', '-c', 'echo 2: Polling >$HFI_SYSFS_PATH/ports/1/phys_state && exec "$@"', 'sh'],
    [expect, '--status', 'failure', '--stderr', 'cannot use the network ofi', '--stderr', 'failed on psm2 hfi1_0'],
    ['--', 'env', 'PSM2_DEVICES=self,shm,hfi', mpiexec, '-n', '2', actors['ring']],
  ],
}
# The adapter's driver refuses. Rank 1 could open psm2 on shared memory, but follows rank 0.
refused = ['-n', '1', 'env', 'PSM2_DEVICES=self,shm,hfi', actors['ring'], ':', '-n', '1', actors['ring']]
foreach network : ['ofi', 'auto']
  psm_commands += {'a provider that fails to open, with ' + network: [
    [psm2, 'env', 'FI_PROVIDER=psm2,tcp', 'MINIMPI_NETWORK=' + network, expect, '--status', '0'],
    ['--stderr', 'rank 0: falling back to TCP', '--stderr', 'failed on psm2 hfi1_0', '--', mpiexec, refused],
  ]}
endforeach
foreach provider, launcher : {'psm3': [psm3, 'mpiexec.hydra'], 'psm2': [psm2, mpiexec]}
  psm_commands += {'loading ' + provider: [launcher, '-n', '2', actors['loading'], 'ofi']}
  psm_commands += {'resting ' + provider: [launcher, '-n', '2', actors['resting']]}
  foreach source, ranks : psm_programs
    psm_commands += {fs.stem(source) + ' ' + provider: [launcher, '-n', ranks, programs[source]]}
  endforeach
endforeach

foreach name, command : psm_commands
  test('transports/psm/' + name, env, args: ['TEST_VARIANT=ofi', command], depends: plugins, suite: 'psm', timeout: 90)
endforeach
