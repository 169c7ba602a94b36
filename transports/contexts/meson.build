transport_sources += files('adapter.c', 'desk.c', 'forward.c', 'owner.c', 'pipe.c', 'plan.c', 'tenant.c')
