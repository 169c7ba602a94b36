library_sources += files('channel.c', 'core.c', 'engine.c', 'lock.c', 'network.c', 'peer.c', 'plugin.c', 'progress.c', 'sleep.c', 'start.c', 'wait.c')
