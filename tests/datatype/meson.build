mpi_tests += [
  {'source': 'datatype/bad_input.c', 'ranks': [1]},
  {'source': 'datatype/bottom.c', 'ranks': [1, 2]},
  {'source': 'datatype/bounds.c', 'ranks': [1]},
  {'source': 'datatype/contents.c', 'ranks': [1]},
  {'source': 'datatype/external32.c', 'ranks': [1]},
  {'source': 'datatype/handles.c', 'ranks': [1]},
  {'source': 'datatype/nesting.c', 'ranks': [1]},
  {'source': 'datatype/random_messages.c', 'ranks': [1, 2, 3]},
  {'source': 'datatype/random_signatures.c', 'ranks': [1]},
  {'source': 'datatype/same_buffer.c', 'ranks': [1, 3]},
]
unit_tests += [{'source': 'datatype/cursor.c'}, {'source': 'datatype/overlap.c'}]
