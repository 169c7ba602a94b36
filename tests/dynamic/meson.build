unit_tests += {'source': 'dynamic/wires.c'}

mpi_tests += [
  {'source': 'dynamic/errors.c', 'ranks': [0, 3], 'variants': ['plain']},
  {'source': 'dynamic/everything.c', 'ranks': [0, 3], 'args': ['2']},
  {'source': 'dynamic/everything.c', 'ranks': [2], 'args': ['0'], 'variants': ['plain'], 'threads': true},
  {'source': 'dynamic/join.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'dynamic/other_user.c', 'ranks': [0], 'variants': ['plain']},
  {'source': 'dynamic/queue.c', 'ranks': [0], 'variants': ['plain'], 'threads': true},
  {'source': 'dynamic/sleeping_target.c', 'ranks': [0]},
  {'source': 'dynamic/three_jobs.c', 'ranks': [2]},
  {'source': 'dynamic/three_jobs.c', 'ranks': [1], 'name': 'dynamic/three_jobs from groups', 'env': {'FROM_GROUPS': '1'}},
  {'source': 'dynamic/within_job.c', 'ranks': [2, 5], 'variants': ['plain']},
]
