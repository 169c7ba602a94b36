"""Usage: cluster N python3 hosts.py RING TEST

Looks at a job of the program RING from outside, on simulated hosts, over the network in MINIMPI_NETWORK.
"""

import os
import random
import shlex
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
from launching import MPIEXEC, stop  # noqa: E402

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


def isolate(*numbers: int) -> None:
    """These hosts still reach the launcher, but not each other."""
    for number in numbers:
        subprocess.run(["ip", "link", "set", f"port{number}", "type", "bridge_slave", "isolated", "on"], check=True)


def rank_on(host: str) -> int:
    processes = subprocess.run(["ip", "netns", "pids", host], check=True, stdout=subprocess.PIPE).stdout.split()
    return next(int(process) for process in processes if os.path.samefile(b"/proc/%s/exe" % process, RING))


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
        isolate(1, 2)
        began = time.monotonic()
        errors = self.failure_of("-n", "2", RING)
        self.assertRegex(errors, "rank 0 on node1 cannot reach rank 1 on node2|rank 1 on node2 cannot reach rank 0 on")
        self.assertLess(time.monotonic() - began, REACH_SECONDS + 15)

    def start_pair(self, first: int) -> tuple["subprocess.Popen[str]", list[Path]]:
        """Two ranks on the hosts from number `first` on, which have exchanged once and wait for a file "go" each."""
        folders = [FOLDER / f"rank-{first + rank}" for rank in range(2)]
        for folder in folders:
            folder.mkdir()
        job = subprocess.Popen(["mpiexec.hydra", "-hosts", f"node{first},node{first + 1}", "-n", "1", RING, folders[0],
                                ":", "-n", "1", RING, folders[1]], stderr=subprocess.PIPE, text=True,
                               env={name: value for name, value in os.environ.items() if name != "HYDRA_HOST_FILE"})
        while not all((folders[rank] / f"ready-{rank}").exists() for rank in range(2)):
            self.assertIsNone(job.poll())
            time.sleep(0.05)
        return job, folders

    def silence(self) -> None:
        """Hosts are cut off in mid-job, with data on its way and with none. A stopped process is no silent host."""
        on_host("node6", "sh", "-c", "echo 4096 4096 4096 >/proc/sys/net/ipv4/tcp_rmem")
        (sending, senders), (idle, _), (stopped, ranks) = (self.start_pair(first) for first in (1, 3, 5))
        held = rank_on("node6")
        stop(held)
        (ranks[0] / "go").touch()
        isolate(1, 2, 3, 4)
        began = time.monotonic()
        for folder in senders:
            (folder / "go").touch()
        for job, hosts in ((sending, "[12]"), (idle, "[34]")):
            self.assertRegex(job.communicate()[1], f"on node{hosts} has lost rank . on node{hosts} over")
        self.assertLess(time.monotonic() - began, REACH_SECONDS + 15)

        time.sleep(max(began + REACH_SECONDS + 3 - time.monotonic(), 0))
        queued = on_host("node5", "ss", "-Htn4", "state", "established", "dst", address_of("node6"))
        self.assertTrue(any(int(line.split()[1]) for line in queued.splitlines()), queued)
        os.kill(held, signal.SIGCONT)
        (ranks[1] / "go").touch()
        self.assertEqual((stopped.communicate()[1], stopped.returncode), ("", 0))

    def bridges(self) -> None:
        """Each host has a bridge for its containers, with one and the same address."""
        commands = ["link add docker0 mtu 9000 type bridge", "link add inner mtu 9000 type veth peer name container",
                    "link set inner master docker0 up", "link set container up",
                    "address add 172.17.0.1/16 dev docker0", "link set docker0 up"]
        for host in HOSTS:
            subprocess.run(["ip", "-netns", host, "-batch", "-"], input="\n".join(commands), text=True, check=True)
            while "LOWER_UP" not in on_host(host, "ip", "link", "show", "docker0"):
                time.sleep(0.05)
        job = self.start_ring(2)
        self.assertIn(address_of("node2"), {other.partition(":")[0] for _, other in sockets("node1", "established")})
        self.finish_ring(job)

    def loopback(self) -> None:
        """A host with no other interface, as a laptop may be."""
        subprocess.run(["ip", "-netns", "node1", "link", "delete", "eth0"], check=True)
        job = ["MINIMPI_SHM=off", MPIEXEC, "-n", "2", RING]
        on_host("node1", "env", *job)
        on_host("node1", "env", "FI_TCP_IFACE=lo", "UCX_NET_DEVICES=lo", *job)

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
        variables = {"ucx": ["UCX_TLS", "UCX_NET_DEVICES"], "ofi": ["FI_PROVIDER", "FI_TCP_IFACE"]}[NETWORK]
        for variable in variables:
            errors = self.failure_of("-genv", variable, "absent", "-n", "2", RING)
            self.assertRegex(errors, f"cannot use the network {NETWORK}: .*{variable}")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], f"Hosts.{sys.argv[1]}"])
