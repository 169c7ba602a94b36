"""Usage: cluster N python3 hosts.py RING TEST

Looks at a job of the program RING from outside, on simulated hosts, over the network in MINIMPI_NETWORK.
"""

import os
import random
import signal
import subprocess
import sys
import time
import unittest

from launching import MPIEXEC, stop
from simulated import (HOSTS, RING, Job, Scenes, address_of, configure, isolate, on_host, rank_on, reached_from,
                       sockets)

NETWORK = os.environ["MINIMPI_NETWORK"]

# Connects to a port again and again: says nothing, hangs up early, or sends a block of bytes and waits a moment.
STRANGER = """
import socket, sys, time
for block in sys.argv[3:]:
    with socket.create_connection((sys.argv[1], int(sys.argv[2])), timeout=5) as connection:
        connection.sendall(bytes.fromhex(block))
        time.sleep(0.05)
"""


class Hosts(Scenes):
    def ring(self) -> None:
        """Each rank has connections to its two neighbours, and to no other rank."""
        job = Job(len(HOSTS))
        for index, host in enumerate(HOSTS):
            neighbours = {address_of(HOSTS[index - 1]), address_of(HOSTS[(index + 1) % len(HOSTS)])}
            self.assertEqual(reached_from(host), neighbours, host)
        job.finish()

    def stranger(self) -> None:
        """The conformance suite has the stranger that speaks the protocol. This one does not."""
        job = Job()
        blocks = [b"", b"\0", bytes(256), b"\xff" * 256, b"GET / HTTP/1.0\r\n\r\n", random.Random(1).randbytes(4096)]
        for host in HOSTS[:2]:
            ends = [own for own, _ in sockets(host, "listening")]
            ports = [port for address, port in ends if address in (address_of(host), "0.0.0.0", "*")]
            self.assertTrue(ports)
            for port in ports:
                on_host(HOSTS[2], sys.executable, "-c", STRANGER, address_of(host), port, *(b.hex() for b in blocks))
        job.finish()

    def unreachable(self) -> None:
        isolate(1, 2)
        errors = self.failure_of("-genv", "MINIMPI_SILENCE_SECONDS", "2", "-n", "2", RING)
        self.assertRegex(errors, "rank 0 on node1 is waiting for rank 1 on node2|rank 1 on node2 is waiting for rank 0")
        self.assertRegex(errors, "on node. cannot reach rank . on node. over .*: no answer in 2 seconds.*MINIMPI_SIL")

    def suspension(self) -> None:
        """Time does not count while a job is stopped, though a first message is on its way."""
        job = Job(late=True, MINIMPI_SILENCE_SECONDS="5")
        sender, receiver = rank_on("node1"), rank_on("node2")
        stop(receiver)
        job.go(0)
        while not reached_from("node1"):
            time.sleep(0.02)
        stop(sender)
        time.sleep(6)
        os.kill(sender, signal.SIGCONT)
        time.sleep(0.3)
        os.kill(receiver, signal.SIGCONT)
        job.finish()

    def held(self) -> None:
        """A rank is stopped at its first contact for longer than PSM waits by itself."""
        job = Job(late=True)
        receiver = rank_on("node2")
        stop(receiver)
        job.go(0)
        time.sleep(12)
        os.kill(receiver, signal.SIGCONT)
        job.finish()

    def outage(self) -> None:
        """Ranks that have met are cut off with data on its way: one pair for a while, and one for good."""
        patient, impatient = Job(MINIMPI_SILENCE_SECONDS="16"), Job(first=3, MINIMPI_SILENCE_SECONDS="4")
        isolate(1, 2, 3, 4)
        patient.go()
        impatient.go()
        self.assertRegex(patient.line_with("is waiting for"), r"no answer in \d+ seconds; it waits for 16 in all")
        isolate(1, 2, state="off")
        self.assertRegex(impatient.errors(), "on node. has lost rank . on node. over .*: no answer in 4 seconds")
        self.assertRegex(patient.finish(), "on node. hears rank . on node. over .* again")

    def bridges(self) -> None:
        """Each host has a bridge for its containers, with one and the same address."""
        for host in HOSTS:
            configure(host, "link add docker0 mtu 9000 type bridge",
                      "link add inner mtu 9000 type veth peer name container", "link set inner master docker0 up",
                      "link set container up", "address add 172.17.0.1/16 dev docker0", "link set docker0 up")
            while "LOWER_UP" not in on_host(host, "ip", "link", "show", "docker0"):
                time.sleep(0.05)
        job = Job()
        self.assertIn(address_of("node2"), reached_from("node1"))
        job.finish()

    def loopback(self) -> None:
        """A host with no other interface, as a laptop may be."""
        configure("node1", "link delete eth0")
        job = ["MINIMPI_SHM=off", MPIEXEC, "-n", "2", RING]
        on_host("node1", "env", *job)
        on_host("node1", "env", "FI_TCP_IFACE=lo", "UCX_NET_DEVICES=lo", "MINIMPI_TCP_INTERFACES=lo", *job)

    def stall(self) -> None:
        """Rank 1 goes on at once, and so waits for rank 0. That is reported, and ends nothing."""
        job = Job(MINIMPI_STALL_SECONDS="0.5")
        job.go(1)
        job.line_with("rank 1  MPI_Sendrecv")
        job.finish()

    def disagreement(self) -> None:
        other = "ofi" if NETWORK == "tcp" else "tcp"
        errors = self.failure_of("-n", "1", RING, ":", "-n", "1", "-env", "MINIMPI_NETWORK", other, RING)
        self.assertIn(f"MINIMPI_NETWORK is {other} here, but rank 0 uses {NETWORK}", errors)

    def absence(self) -> None:
        """No such provider, and no such device."""
        variables = {"tcp": ["MINIMPI_TCP_INTERFACES", "MINIMPI_TCP_PORTS"], "ucx": ["UCX_TLS", "UCX_NET_DEVICES"],
                     "ofi": ["FI_PROVIDER", "FI_TCP_IFACE"]}[NETWORK]
        for variable in variables:
            errors = self.failure_of("-genv", variable, "absent", "-n", "2", RING)
            self.assertRegex(errors, f"cannot use the network {NETWORK}: .*{variable}")

    def choice(self) -> None:
        """With auto, the job takes tcp: silently where there is no device, and beside one that fails with a line."""
        for device, lines in ("", 0), ("infiniband/mlx5_0", 1):
            devices = f'mount -t tmpfs devices /sys/class && mkdir -p /sys/class/net /sys/class/{device} && exec "$0"'
            result = subprocess.run(["mpiexec.hydra", "-genv", "MINIMPI_REPORT", "all", "-n", "2", "sh", "-c", devices,
                                     RING], stderr=subprocess.PIPE, text=True, check=True)
            print(result.stderr, file=sys.stderr)
            self.assertEqual(result.stderr.count("owned a context on tcp/eth0"), 2)
            self.assertEqual(result.stderr.count("falling back to TCP"), lines)
        self.assertRegex(result.stderr, "falling back to TCP.*node1.*cannot use the network ucx: .*the network ofi: ")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], f"Hosts.{sys.argv[1]}"])
