library_sources += files('channel.c', 'engine.c', 'lock.c', 'peer.c', 'progress.c', 'sleep.c', 'start.c', 'wait.c')
