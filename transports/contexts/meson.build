transport_sources += files('adapter.c', 'forward.c', 'owner.c', 'pipe.c', 'plan.c', 'relay_socket.c', 'tenant.c')
