silent = {'absent': 'minimpi'}
mpi_tests += [
  {'source': 'p2p/bad_input.c', 'ranks': [2], 'expect': silent},
  {'source': 'p2p/bad_input.c', 'ranks': [0], 'args': ['before'], 'expect': {'status': 'failure', 'stderr': ['MPI_Send', 'MPI_Init']}},
  {'source': 'p2p/bad_input.c', 'ranks': [1], 'args': ['after'], 'expect': {'status': 'failure', 'stderr': ['MPI_Send', 'MPI_Finalize']}},
  {'source': 'p2p/bsend.c', 'ranks': [2], 'expect': silent},
  {'source': 'p2p/bsend.c', 'ranks': [2], 'args': ['fail'], 'env': {'MINIMPI_BSEND': 'fail'}, 'expect': silent},
  {'source': 'p2p/cancel_absent.c', 'ranks': [2], 'variants': ['plain', 'tiny'], 'one_node': 'one rank signals the other'},
  {'source': 'p2p/cancel_departed.c', 'name': 'p2p/cancel_departed', 'ranks': [2], 'args': [mpiexec]},
  {'source': 'p2p/cancel_send.c', 'ranks': [1, 2], 'expect': silent},
  {'source': 'p2p/cancel_send.c', 'ranks': [2], 'args': ['throttled'], 'env': {'MINIMPI_UNEXPECTED_LIMIT': '64K'}, 'expect': silent},
  {'source': 'p2p/completion.c', 'ranks': [0], 'expect': silent},
  {'source': 'p2p/deep_queues.c', 'ranks': [0], 'variants': ['plain'], 'expect': silent},
  {'source': 'p2p/flow_control.c', 'ranks': [3], 'env': {'MINIMPI_UNEXPECTED_LIMIT': '1M'}},
  {'source': 'p2p/freed_requests.c', 'ranks': [2], 'expect': silent},
  {'source': 'p2p/huge.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'p2p/layouts.c', 'ranks': [1, 2]},
  {'source': 'p2p/matching.c', 'ranks': [1, 2], 'args': ['1'], 'expect': silent},
  {'source': 'p2p/matching.c', 'ranks': [4], 'args': ['2']},
  {'source': 'p2p/matching.c', 'ranks': [3], 'args': ['3'], 'env': {'MINIMPI_UNEXPECTED_LIMIT': '64K'}},
  {'source': 'p2p/modes.c', 'ranks': [1, 2, 3], 'expect': silent},
  {'source': 'p2p/modes.c', 'ranks': [2], 'args': ['mapped']},
]

mpi_tests += [
  {'source': 'p2p/burst.c', 'ranks': [2]},
  {'source': 'p2p/short_sizes.c', 'ranks': [2]},
  {'source': 'p2p/conversations.c', 'ranks': [7]},
  {'source': 'p2p/counters.c', 'ranks': [2]},
  {'source': 'p2p/engine.c', 'ranks': [2], 'threads': true},
  {'source': 'p2p/generalized.c', 'ranks': [0], 'expect': silent},
  {'source': 'p2p/idle_wait.c', 'ranks': [17]},
  {'source': 'p2p/partition_tags.c', 'ranks': [1], 'variants': ['plain'], 'one_node': 'it sends only to itself'},
  {'source': 'p2p/same_buffer.c', 'ranks': [1, 3]},
  {'source': 'p2p/partitioned.c', 'ranks': [2], 'expect': silent},
  {'source': 'p2p/throttled_exit.c', 'ranks': [2], 'env': {'MINIMPI_UNEXPECTED_LIMIT': '64k'}},
  {'source': 'p2p/threads.c', 'ranks': [2], 'threads': true, 'expect': silent},
]

# A sanitizer's shadow memory fits under no limit of address space.
if get_option('b_sanitize') == 'none'
  mpi_tests += {'source': 'p2p/out_of_memory.c', 'ranks': [0], 'variants': ['plain']}
endif

complaint = ['MPI_Bsend of 300001 bytes to rank 1 has waited 10 s', '300513 bytes of it for rank 1', '601026 bytes would do']
mpi_tests += {'source': 'p2p/bsend_complaint.c', 'ranks': [2], 'variants': ['plain'], 'expect': {'stderr': complaint}}
mpi_tests += {'source': 'p2p/flow_both_ways.c', 'ranks': [2], 'env': {'MINIMPI_UNEXPECTED_LIMIT': '4M'}}

no_fence = {'deny': ['membarrier'], 'variants': ['plain', 'tiny'], 'one_node': 'the lock depends on membarrier, and no network does'}
mpi_tests += [
  no_fence + {'source': 'p2p/matching.c', 'name': 'p2p/matching without membarrier', 'ranks': [3], 'args': ['4']},
  no_fence + {'source': 'p2p/engine.c', 'name': 'p2p/engine without membarrier', 'ranks': [2]},
  {'source': 'p2p/failing_copy.c', 'ranks': [2], 'variants': ['plain', 'tiny'], 'one_node': 'it makes cross-memory calls'},
]

mpi_tests += [
  {'source': 'p2p/chatter.c', 'ranks': [2], 'variants': ['plain'], 'one_node': 'one rank signals the other'},
  {'source': 'p2p/flow_release.c', 'ranks': [2], 'variants': ['plain'], 'timeout': 10,
   'env': {'MINIMPI_UNEXPECTED_LIMIT': '64K'}, 'one_node': 'one rank signals the other'},
  no_fence + {'source': 'p2p/exit_in_handler.c', 'ranks': [0], 'variants': ['plain'], 'timeout': 10},
]

mpi_tests += {'source': 'p2p/repeated.c', 'ranks': [2], 'variants': ['plain'], 'one_node': 'a network has one way'}
unit_tests += {'source': 'p2p/copies.c'}
