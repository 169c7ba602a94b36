checking = {'MINIMPI_CHECK': 'on'}
has_address_sanitizer = get_option('b_sanitize').contains('address')
check_helpers = [lines_helper, get_variable('variables_helper', [])]

# For each program and case, what standard error must have. Unless that starts with "note:", the job must fail.
mistakes = {
  'messages': {
    'types': ['check: MPI_Recv: it takes 3 MPI_FLOAT, but rank 0 sent 2 MPI_INT with tag 7', 'rank 0\'s MPI_Send at '],
    'large_types': 'it takes 100000 MPI_LONG, but rank 0 sent 100000 MPI_DOUBLE',
    'struct_types': 'it takes {1 MPI_FLOAT, 1 MPI_INT}, but rank 0 sent {1 MPI_INT, 1 MPI_FLOAT}',
    'alike_types': 'note: MPI_Recv: it takes 1 MPI_INT64_T, but rank 0 sent 1 MPI_LONG',
    'persistent_types': ['MPI_Recv_init: it takes 1 MPI_FLOAT', 'rank 0\'s MPI_Send_init at '],
    'probed_types': 'MPI_Mrecv: it takes 1 MPI_INT, but rank 0 sent 1 MPI_FLOAT',
    'exchanged_types': 'MPI_Sendrecv: it takes 1 MPI_FLOAT',
    'buffering': ['deadlock', 'MPI_Send to rank 1'],
    'exchange_buffering': ['deadlock', 'MPI_Sendrecv'],
    'ready': 'rank 0\'s MPI_Rsend: this rank has posted no receive for its message with tag 5',
    'race': 'note: MPI_Recv: with MPI_ANY_SOURCE it matched a message from rank',
    'late_race': 'note: MPI_Recv: with MPI_ANY_SOURCE it matched a message from rank',
    'abandoned': 'note: MPI_Irecv: its request is freed without a wait or test',
  },
  'collectives': {
    'order': ['MPI_Bcast: rank 2 calls MPI_Barrier at this point on MPI_COMM_WORLD', 'rank 2\'s MPI_Barrier at '],
    'form': ['MPI_Barrier: rank 2 calls MPI_Ibarrier', 'use one form'],
    'nonblocking_order': 'MPI_Ibcast: rank 2 calls MPI_Ibarrier',
    'constructor': 'MPI_Comm_split: rank 2 calls MPI_Comm_dup',
    'root': 'root is 0, but 1 on rank 2',
    'operation': 'op is MPI_SUM, but rank 2 gives MPI_MAX',
    'counts': 'it gives 1 MPI_INT, but rank 2 gives 2 MPI_INT',
    'types': 'it gives 1 MPI_INT, but rank 2 gives 1 MPI_FLOAT',
    'own_block': 'it sends itself 1 MPI_FLOAT, but it takes 1 MPI_INT',
    'gatherv': 'it takes 1 MPI_INT, but rank 2 sends it nothing',
    'scatterv': 'it sends 1 MPI_INT, but rank 2 takes from it 2 MPI_INT',
    'allgatherv': 'recvcounts differs from rank 2\'s',
    'alltoallv': 'it sends 1 MPI_INT, but rank 2 takes from it 3 MPI_INT',
    'between_groups': 'op is MPI_SUM, but rank 2 gives MPI_MIN',
    'unsynchronised': ['deadlock', 'MPI_Bcast'],
    'left_out': 'note: rank 2\'s MPI_Igather: this rank has finished without making that collective call',
    'bad_argument': 'sendcount is -1',
    'file_order': 'MPI_File_write_all: rank 2 calls MPI_File_sync',
  },
  'buffers': {
    'changed': ['MPI_Isend: buf was changed', 'the MPI_Wait at '],
    'changed_after_jump': 'MPI_Isend: buf was changed',
    'changed_column': 'MPI_Isend: buf was changed',
    'changed_persistent': ['round 0 passed', 'MPI_Send_init: buf was changed'],
    'changed_collective': 'MPI_Iallreduce: sendbuf was changed',
    'changed_receive': 'MPI_Irecv: buf was changed',
    'overlapping': ['check: MPI_Irecv: its message of 40 bytes makes buf overlap the buffer of', 'the MPI_Irecv at '],
    'generous': ['note: MPI_Sendrecv: its count makes recvbuf reach over', 'at most 36 bytes'],
    'shared': 'buf overlaps the buffer of a pending MPI_Irecv, and the two move different data',
    'shared_harmlessly': 'note: MPI_Irecv: buf is also the buffer of a pending MPI_Irecv',
    'received_while_sending': 'buf overlaps the buffer of a pending MPI_Isend',
    'overlapping_layouts': 'check: MPI_Irecv: its message of 400 bytes makes buf overlap',
    'sent_while_receiving': 'MPI_Send: buf overlaps buf of a pending MPI_Irecv',
    'aliased': 'MPI_Allreduce: sendbuf (4 bytes) and recvbuf (4 bytes) overlap',
    'folded': 'the datatype of buf names some bytes twice',
    'unmapped': 'runs into memory that is not mapped',
  },
  'windows': {
    'two_puts': ['MPI_Put: it conflicts with', 'bytes 8 to 11', 'both write'],
    'equal_puts': ['note: ', 'it works only while both put the same data'],
    'two_gets': 'origin_addr overlaps origin_addr of a pending MPI_Get',
    'get_and_accumulate': ['it conflicts with', 'bytes 36 to 39', 'MPI_Get', 'MPI_Accumulate'],
    'posted': 'MPI_Put: it conflicts with',
    'passive': 'MPI_Put: it conflicts with',
    'unflushed': 'rank 1\'s MPI_Get: it conflicts with rank 1\'s MPI_Put',
    'changed_put': ['MPI_Put: origin_addr was changed', 'the MPI_Win_fence at '],
    'changed_get': 'MPI_Get: origin_addr was changed',
    'types': 'origin_addr has 1 MPI_INT, but the target has 1 MPI_FLOAT',
    'no_precede': 'it asserts MPI_MODE_NOPRECEDE, but completes this rank\'s MPI_Put',
    'no_succeed': 'only one of this rank and rank 2 asserts MPI_MODE_NOSUCCEED',
    'no_put': 'it asserts MPI_MODE_NOPUT, but rank 1\'s MPI_Put',
    'no_store': 'it asserts MPI_MODE_NOSTORE',
    'early_start': 'this rank has not called MPI_Win_post yet',
    'unchecked_post': 'MPI_Win_post: it asserts MPI_MODE_NOCHECK, but the call that matches it does not',
    'unchecked_lock': 'it asserts MPI_MODE_NOCHECK, but rank 1 has a conflicting lock',
    'missing_fence': 'MPI_Win_fence: rank 2 calls MPI_Win_free',
    'unmapped': 'the window\'s memory is not mapped',
    'out_of_scope': 'the window\'s memory ',
  },
  'threads': {
    'other_thread 0': 'MPI_Comm_size: the thread level is MPI_THREAD_SINGLE',
    'other_thread 1': 'MPI_Comm_size: the thread level is MPI_THREAD_FUNNELED',
    'at_once 2': 'another thread is in MPI_Probe at the same time; MPI_THREAD_SERIALIZED',
    'collectives_at_once 3': 'another thread is in MPI_Barrier at the same time; collective',
    'foreign_finalize 3': 'MPI_Finalize: this is not the thread that initialised MPI',
    'early_finalize 3': 'MPI_Finalize: another thread is in MPI_Probe',
  },
}

# What only a sanitizer sees, or what it would see first. ThreadSanitizer has an allocator of its own too.
more_mistakes = {'buffers': {}, 'windows': {}}
freed_windows = {
  'freed': 'note: MPI_Win_free: the window\'s memory has been freed',
  'freed_while_locked': 'the window\'s memory on this rank has been freed',
  'freed_region': [
    'the first fence passed',
    'MPI_Win_fence: the window\'s memory has been freed',
    'the MPI_Win_attach at ',
  ],
}
if has_address_sanitizer
  too_short = 'is too short for its count and datatype, says AddressSanitizer'
  more_mistakes += {
    'buffers': {'short_local': too_short, 'short_global': too_short, 'short_allocated': too_short},
    'windows': freed_windows + {'freed_while_locked': 'AddressSanitizer: heap-use-after-free'},
  }
elif get_option('b_sanitize') == 'none'
  by_variable = is_variable('variables_helper') ? {
    'short_local': 'needs 12 bytes of MPI_INT, but the variable \'few\' has from there on only 8',
    'short_global': 'needs 32768 bytes of MPI_DOUBLE, but the variable \'data\' has only 16384',
    'other_type': 'note: MPI_Sendrecv: the datatype of recvbuf is MPI_INT, but the variable \'real\' holds float',
  } : {}
  more_mistakes += {
    'buffers': {'out_of_scope': 'buf was a local variable of a function that has returned'} + by_variable,
    'windows': freed_windows,
  }
endif

if libdw.found()
  more_mistakes += {'messages': {'callers': 'in wrong_caller'}}
endif

foreach program, cases : mistakes
  foreach case, texts : cases + more_mistakes.get(program, {})
    is_note = ([] + texts)[0].startswith('note:')
    mpi_tests += {
      'source': 'diagnosis/check' / program + '.c',
      'ranks': [{'buffers': 1, 'threads': 2}.get(program, 3)],
      'args': case.split(),
      'env': checking,
      'variants': ['plain'],
      'depends': check_helpers,
      'c_args': ['-g3'] + (program == 'buffers' ? ['-O0'] : []),
      'expect': {'status': is_note ? 0 : 'failure', 'stderr': texts},
    } + (program in ['buffers', 'threads'] or case == 'file_order' ? {'one_node': 'no network plays a part'} : {})
  endforeach
endforeach

says_nothing = {'env': checking, 'depends': check_helpers, 'c_args': '-g3', 'expect': {'absent': 'minimpi:'}}
in_threads = says_nothing + {
  'source': 'diagnosis/check/threads.c',
  'ranks': [2],
  'variants': ['plain'],
  'threads': true,
}
mpi_tests += [
  says_nothing + {'source': 'diagnosis/check/correct.c', 'ranks': [3, 5]},
  says_nothing + {'source': 'diagnosis/check/stacks.c', 'ranks': [1], 'variants': ['plain'], 'expect': {'absent': 'check:'}},
  in_threads + {'args': ['harmless', '0']},
  in_threads + {'args': ['other_thread', '2']},
  {
    'source': 'diagnosis/check/messages.c',
    'ranks': [3],
    'args': ['tested_buffering'],
    'env': checking + {'MINIMPI_STALL_SECONDS': '0.1'},
    'variants': ['plain'],
    'expect': {'stderr': 'note: MPI_Isend: rank 1 has still not posted the receive'},
  },
]
unit_tests += {'source': 'diagnosis/check/intervals.c'}

# The variant 'checked' runs the other MPI tests of these folders once under the checker, which must let them pass.
checked_folders = ['p2p', 'datatype', 'comm', 'construct', 'coll', 'window', 'io']

# It leaves out those that fail a call by force or expect a report, and these.
unchecked_tests = {}
foreach reason, sources : {
  'it relies on buffering': [
    'p2p/bad_input', 'p2p/cancel_send', 'p2p/chatter', 'p2p/completion', 'p2p/deep_queues', 'p2p/engine',
    'p2p/flow_control', 'p2p/flow_release', 'comm/lifetime',
  ],
  'it relies on a broadcast that does not synchronise': ['coll/arena'],
  'it starts collectives in different orders': ['coll/in_flight'],
  'it aliases buffers': ['p2p/same_buffer', 'datatype/same_buffer', 'coll/same_buffers', 'coll/bad_input'],
  'it fetches into a buffer that is pending': ['window/unflushed'],
  'it gives an origin and a target different types': ['window/errors'],
  'it frees an active receive, and expects silence': ['p2p/freed_requests'],
  'it counts messages or memory': [
    'p2p/counters', 'p2p/burst', 'p2p/out_of_memory', 'construct/cost', 'coll/steps', 'window/objects',
  ],
  'its peer is stopped, and so takes no memos': ['window/stopped_target'],
  'its sender must be waiting when the receiver looks, and not reading its buffer': ['p2p/failing_copy'],
  'it takes too long': ['comm/many', 'p2p/bsend_complaint', 'window/tickets'],
}
  foreach source : sources
    unchecked_tests += {source + '.c': reason}
  endforeach
endforeach
