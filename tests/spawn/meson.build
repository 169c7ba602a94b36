names_here = {'MINIMPI_NAME_DIR': meson.current_build_dir()}
mpi_tests += [
  {'source': 'spawn/names.c', 'ranks': [0, 2], 'variants': ['plain'], 'env': names_here},
  {'source': 'spawn/name_files.c', 'ranks': [0], 'variants': ['plain']},
]
