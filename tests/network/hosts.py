"""Usage: cluster N python3 hosts.py RING TEST

Looks at a job of the program RING from outside, on simulated hosts, over the network in MINIMPI_NETWORK.
"""

import os
import random
import shlex
import subprocess
import sys
import time
import unittest
from pathlib import Path

RING = sys.argv.pop(1)
NETWORK = os.environ["MINIMPI_NETWORK"]
HOSTS = os.environ["HOSTS"].split(",")
FOLDER = Path(os.environ["AGENT"]).parent  # it vanishes with the hosts, as all processes do
REACH_SECONDS = 30

# Connects to a port again and again: says nothing, hangs up early, or sends a block of bytes and waits a moment.
STRANGER = """
import socket, sys, time
for block in sys.argv[3:]:
    with socket.create_connection((sys.argv[1], int(sys.argv[2])), timeout=5) as connection:
        connection.sendall(bytes.fromhex(block))
        time.sleep(0.05)
"""


def on_host(host: str, *command: str) -> str:
    agent = [os.environ["AGENT"], host, shlex.join(command)]
    return subprocess.run(agent, check=True, stdout=subprocess.PIPE, text=True).stdout


def address_of(host: str) -> str:
    return f"10.77.0.{HOSTS.index(host) + 1}"


def sockets(host: str, state: str) -> list[list[str]]:
    """The own and the other end of each TCP socket, as ADDRESS:PORT."""
    return [line.split()[2:4] for line in on_host(host, "ss", "-Htn4", "state", state).splitlines()]


class Hosts(unittest.TestCase):
    def start_ring(self, ranks: int) -> "subprocess.Popen[bytes]":
        job = subprocess.Popen(["mpiexec.hydra", "-n", str(ranks), RING, FOLDER])
        while len(list(FOLDER.glob("ready-*"))) < ranks:
            self.assertIsNone(job.poll())
            time.sleep(0.05)
        return job

    def finish_ring(self, job: "subprocess.Popen[bytes]") -> None:
        (FOLDER / "go").touch()
        self.assertEqual(job.wait(), 0)

    def failure_of(self, *arguments: str) -> str:
        result = subprocess.run(["mpiexec.hydra", *arguments], stderr=subprocess.PIPE, text=True, check=False)
        print(result.stderr, file=sys.stderr)
        self.assertNotEqual(result.returncode, 0)
        return result.stderr

    def ring(self) -> None:
        """Each rank has connections to its two neighbours, and to no other rank."""
        job = self.start_ring(len(HOSTS))
        for index, host in enumerate(HOSTS):
            reached = {other.partition(":")[0] for _, other in sockets(host, "established")}
            neighbours = {address_of(HOSTS[index - 1]), address_of(HOSTS[(index + 1) % len(HOSTS)])}
            self.assertEqual(reached - {os.environ["HEAD"]}, neighbours, host)
        self.finish_ring(job)

    def stranger(self) -> None:
        """The conformance suite has the stranger that speaks the protocol. This one does not."""
        job = self.start_ring(2)
        blocks = [b"", b"\0", bytes(256), b"\xff" * 256, b"GET / HTTP/1.0\r\n\r\n", random.Random(1).randbytes(4096)]
        for host in HOSTS[:2]:
            ends = [own.partition(":") for own, _ in sockets(host, "listening")]
            ports = [port for address, _, port in ends if address in (address_of(host), "0.0.0.0")]
            self.assertTrue(ports)
            for port in ports:
                on_host(HOSTS[2], sys.executable, "-c", STRANGER, address_of(host), port, *(b.hex() for b in blocks))
        self.finish_ring(job)

    def unreachable(self) -> None:
        """Both hosts still reach the launcher, but not each other."""
        for port in ("port1", "port2"):
            subprocess.run(["ip", "link", "set", port, "type", "bridge_slave", "isolated", "on"], check=True)
        began = time.monotonic()
        errors = self.failure_of("-n", "2", RING)
        self.assertRegex(errors, "rank 0 on node1 cannot reach rank 1 on node2|rank 1 on node2 cannot reach rank 0 on")
        self.assertLess(time.monotonic() - began, REACH_SECONDS + 15)

    def stall(self) -> None:
        """Rank 1 goes on at once, and so waits for rank 0. That is reported, and ends nothing."""
        ahead = FOLDER / "ahead"
        ahead.mkdir()
        (ahead / "go").touch()
        command = ["mpiexec.hydra", "-genv", "MINIMPI_STALL_SECONDS", "0.5", "-n", "1", RING, str(FOLDER), ":",
                   "-n", "1", RING, str(ahead)]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as job:
            assert job.stderr
            self.assertTrue(any(b"rank 1  MPI_Sendrecv" in line for line in job.stderr))
            self.finish_ring(job)

    def disagreement(self) -> None:
        other = {"ucx": "ofi", "ofi": "ucx"}[NETWORK]
        errors = self.failure_of("-n", "1", RING, ":", "-n", "1", "-env", "MINIMPI_NETWORK", other, RING)
        self.assertIn(f"MINIMPI_NETWORK is {other} here, but rank 0 uses {NETWORK}", errors)

    def choice(self) -> None:
        """With auto, rank 0 finds no UCX device, and so the rank that has one takes libfabric too."""
        first = ["-n", "1", "-env", "UCX_NET_DEVICES", "absent", RING]
        subprocess.run(["mpiexec.hydra", *first, ":", "-n", "1", RING], check=True)

    def absence(self) -> None:
        """No such provider, and no such device."""
        variables = {"ucx": ["UCX_TLS", "UCX_NET_DEVICES"], "ofi": ["FI_PROVIDER"]}[NETWORK]
        for variable in variables:
            errors = self.failure_of("-genv", variable, "absent", "-n", "2", RING)
            self.assertRegex(errors, f"cannot use the network {NETWORK}: .*{variable}")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], f"Hosts.{sys.argv[1]}"])
