unit_tests += [
  {'source': 'support/copy.c'},
  {'source': 'support/id_table.c'},
  {'source': 'support/keyed_queue.c'},
  {'source': 'support/ordered_map.c'},
  {'source': 'support/pool.c'},
  {'source': 'support/siphash.c'},
  {'source': 'support/space.c'},
  {'source': 'support/variables.c'},
]
unit_tests += {'source': 'support/huge_pages.c'}
