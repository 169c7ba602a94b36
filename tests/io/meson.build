printing = {'variants': ['plain'], 'one_node': 'it is about what is printed'}
mpi_tests += [
  {'source': 'io/calls.c', 'ranks': [1, 3], 'variants': ['plain'], 'threads': true},
  {'source': 'io/disks.c', 'ranks': [3], 'variants': ['plain'], 'one_node': 'it counts system calls and memory'},
  {'source': 'io/errors.c', 'ranks': [3], 'variants': ['plain'], 'expect': {'status': 0, 'absent': 'minimpi:'}},
  {'source': 'io/faults.c', 'ranks': [2], 'args': ['last']} + with_each_fault,
  {'source': 'io/property.c', 'ranks': [4], 'threads': true},
  printing + {
    'source': 'io/errors.c',
    'ranks': [2],
    'args': ['unchecked'],
    'expect': {
      'status': 0,
      'stderr': [
        'rank 0: MPI_File_write_all: fh is MPI_FILE_NULL, after MPI_File_open failed: cannot open file "absent/data"',
        'rank 0: MPI_File_write_all: cannot write file "/dev/full" at byte 0: No space left on device',
        'the old view holds, after MPI_File_set_view failed: disp is -8',
        'file "/dev/null" from MPI_File_open was never closed at',
      ],
      'absent': ['rank 1:', 'MPI_File_close:', 'MPI_File_write_at:', 'never completed'],
    },
  },
  printing + {
    'source': 'io/disks.c',
    'ranks': [2],
    'args': ['unchecked'],
    'expect': {
      'status': 0,
      'stderr': [
        'rank 0: MPI_File_sync: cannot sync file "data": Input/output error',
        'rank 0: MPI_File_close: cannot close file "/dev/null": Disk quota exceeded',
      ],
      'absent': 'rank 1:',
    },
  },
  printing + {
    'source': 'io/errors.c',
    'ranks': [2],
    'args': ['deadlock'],
    'expect': {
      'status': 'failure',
      'stderr': ['deadlock', 'MPI_File_write_all, file "/dev/null"', 'MPI_File_iread_all, file', 'rank 1 has not called it'],
    },
  },
  printing + {
    'source': 'io/errors.c',
    'ranks': [2],
    'args': ['mismatch'],
    'expect': {'status': 'failure', 'stderr': 'all must make the same collective calls on file "/dev/null"'},
  },
]

full_disk = executable('io_full_disk', 'disks.c', kwargs: mpi_program)
test('io/full disk', files('small-disk'), args: [emulator, mpiexec, '-n', '3', emulator, full_disk], suite: 'io', timeout: 60)
