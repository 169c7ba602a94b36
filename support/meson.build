support_sources += files('id_table.c', 'keyed_queue.c', 'message.c', 'pool.c')
