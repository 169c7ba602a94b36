transport_sources += files('address.c', 'connection.c', 'dialling.c', 'input.c', 'listener.c', 'output.c', 'readiness.c', 'tcp.c')

# What it shares with the plugins.
transport_sources += files('../net/burst.c', '../net/interface.c', '../net/packet.c', '../net/peer.c', '../net/reach.c')
