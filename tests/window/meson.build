mpi_tests += [
  {'source': 'window/accumulate.c', 'ranks': [1, 3]},
  {'source': 'window/active.c', 'ranks': [1, 4], 'threads': true},
  {'source': 'window/atomics.c', 'ranks': [3], 'variants': ['plain']},
  {'source': 'window/datatypes.c', 'ranks': [3]},
  {'source': 'window/dynamic.c', 'ranks': [1, 2]},
  {'source': 'window/errors.c', 'ranks': [2]},
  {'source': 'window/fairness.c', 'ranks': [4]},
  {'source': 'window/huge_window.c', 'ranks': [3]},
  {'source': 'window/idle_locker.c', 'ranks': [3], 'variants': ['plain']},
  {'source': 'window/lock_all.c', 'ranks': [4], 'threads': true},
  {'source': 'window/locks.c', 'ranks': [2, 5], 'threads': true},
  {'source': 'window/mixed_locks.c', 'ranks': [1, 5], 'threads': true},
  {'source': 'window/objects.c', 'ranks': [1, 3]},
  {'source': 'window/session.c', 'ranks': [2]},
  {'source': 'window/shared.c', 'ranks': [1, 4]},
  {'source': 'window/sleeping_target.c', 'ranks': [2], 'threads': true},
  {'source': 'window/threads.c', 'ranks': [3], 'threads': true},
  {'source': 'window/tickets.c', 'ranks': [2, 6], 'threads': true},
  {'source': 'window/transfer.c', 'ranks': [1, 3]},
  {'source': 'window/unequal.c', 'ranks': [3], 'threads': true},
  {'source': 'window/unflushed.c', 'ranks': [2], 'variants': ['plain']},
  {'source': 'window/unmappable.c', 'ranks': [3]},
]
unit_tests += {'source': 'window/range_set.c'}
mpi_tests += {'source': 'window/fortran_kinds.c', 'ranks': [2]}

foreach victims : ['first', 'last', 'all']
  foreach flavor : ['created', 'allocated', 'shared', 'apart', 'dynamic']
    mpi_tests += {'source': 'window/first_window.c', 'ranks': [2], 'args': [flavor, victims]} + with_each_fault
  endforeach
endforeach

# It needs many nodes, so transports/network runs it.
window_creation_cost = executable('window_creation_cost', 'creation_cost.c', kwargs: mpi_program)
