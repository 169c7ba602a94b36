library_sources += files('arrays.c', 'constructors.c', 'copy.c', 'cursor.c', 'datatype.c', 'elements.c', 'external32.c',
                         'fortran.c', 'fortran_abi.c', 'handles.c', 'layout.c', 'overlap.c', 'pack.c', 'predefined.c',
                         'queries.c', 'signature.c')
