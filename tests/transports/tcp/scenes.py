"""Usage: cluster N python3 scenes.py RING TEST

What is particular to tcp, seen from outside a job of the program RING on simulated hosts.
"""

import os
import resource
import select
import signal
import socket
import subprocess
import sys
import time
import unittest
from pathlib import Path

from launching import MPIEXEC, stop
from simulated import (HOSTS, RING, Job, Scenes, address_of, configure, isolate, on_host, rank_on, reached_from,
                       sockets)

# Opens thousands of connections that say nothing, then one that guesses a proof and sends a frame after it. Prints the
# verdict on that, and goes on opening connections until its input ends.
CROWD = """
import resource, select, socket, struct, sys
resource.setrlimit(resource.RLIMIT_NOFILE, 2 * resource.getrlimit(resource.RLIMIT_NOFILE)[1:])
port = sys.argv[1], int(sys.argv[2])
silent = [socket.create_connection(port) for _ in range(3000)]
with socket.create_connection(port) as guess:
    greeting = guess.recv(40, socket.MSG_WAITALL)
    guess.sendall(greeting + struct.pack("QII", 0, 0, 1) + struct.pack("HHI", 8, 0, 0) + bytes(8))
    print(struct.unpack_from("I", guess.recv(40, socket.MSG_WAITALL), 12)[0], flush=True)
while not select.select([sys.stdin], [], [], 0.001)[0]:
    silent.pop(0).close()
    silent.append(socket.socket())
    silent[-1].connect_ex(port)
"""
WRONG_KEY = "1\n"


def footprint(process: int) -> tuple[int, int]:
    """Descriptors, and KiB of private memory."""
    memory = Path(f"/proc/{process}/status").read_text(encoding="ascii").partition("RssAnon:")[2].split()[0]
    return len(os.listdir(f"/proc/{process}/fd")), int(memory)


def leave_descriptors(process: int, count: int) -> int:
    """Lowers its limit until so many are free, and returns that."""
    limit = sorted(set(range(1024)) - {int(name) for name in os.listdir(f"/proc/{process}/fd")})[count]
    resource.prlimit(process, resource.RLIMIT_NOFILE, (limit, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    return limit


def restore_descriptors(process: int) -> None:
    resource.prlimit(process, resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE))


def besiege(host: str) -> subprocess.Popen[str]:
    [((_, port), _)] = sockets(host, "listening")
    command = ["ip", "netns", "exec", "node3", sys.executable, "-c", CROWD, address_of(host), port]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def add_network(name: str, address: str, is_joined: bool) -> None:
    """Gives the first two hosts another interface, whose address has {} for the host's number."""
    if is_joined:
        configure("node1", f"link add {name} type veth peer name {name} netns node2")
    for number, host in enumerate(HOSTS[:2], 1):
        if not is_joined:
            configure(host, f"link add {name} type veth peer name {name}-end", f"link set {name}-end up")
        flags = "nodad" if ":" in address else ""
        configure(host, f"address add {address.format(number)} dev {name} {flags}", f"link set {name} up")


class Tcp(Scenes):
    def silence(self) -> None:
        """Hosts are cut off for good, with data on its way and with none. A stopped process is no silent host."""
        on_host("node6", "sh", "-c", "echo 4096 4096 4096 >/proc/sys/net/ipv4/tcp_rmem")
        sending, idle, stopped = (Job(first=first, MINIMPI_SILENCE_SECONDS="4") for first in (1, 3, 5))
        held = rank_on("node6")
        stop(held)
        stopped.go(0)
        time.sleep(1)
        isolate(1, 2, 3, 4)
        sending.go()
        for job, hosts in (sending, "[12]"), (idle, "[34]"):
            self.assertRegex(job.errors(), f"on node{hosts} has lost rank . on node{hosts} over tcp/eth0: no answer in")
            self.assertNotEqual(job.process.returncode, 0)

        queued = on_host("node5", "ss", "-Htn", "state", "established", "dst", address_of("node6"))
        self.assertTrue(any(int(line.split()[1]) for line in queued.splitlines()), queued)
        os.kill(held, signal.SIGCONT)
        self.assertEqual(stopped.finish(), "")

    def outage(self) -> None:
        """Links go down for a while: when idle, with data on its way, and before the first message."""
        idle, sending, late = Job(MINIMPI_SILENCE_SECONDS="12"), Job(first=3), Job(first=5, late=True)
        isolate(1, 2)
        for state in "down", "up":
            for number in 4, 6:
                subprocess.run(["ip", "link", "set", f"port{number}", state], check=True)
            if state == "down":
                sending.go()
                late.go()
                self.assertRegex(idle.line_with("is waiting for"), r"no answer in \d+ seconds; it waits for 12 in all")
                isolate(1, 2, state="off")
        self.assertRegex(idle.line_with("again"), "on node. hears rank . on node. over tcp/eth0 again")
        for job in idle, sending, late:
            job.finish()

    def crowd(self) -> None:
        """The ranks first meet while strangers besiege one."""
        job = Job(late=True)
        before = footprint(rank_on("node2"))
        with besiege("node2") as crowd:
            assert crowd.stdout
            self.assertEqual(crowd.stdout.readline(), WRONG_KEY)
            after = footprint(rank_on("node2"))
            self.assertLess(after[0] - before[0], 80)
            self.assertLess(after[1] - before[1], 1024)
            job.go(0)
            while address_of("node1") not in reached_from("node2"):
                time.sleep(0.02)
            self.assertEqual(job.finish(), "")

    def last_descriptor(self) -> None:
        """Strangers take turns with a rank's last descriptor. It still gets a call, and makes one."""
        for caller in 0, 1:
            job = Job(late=True)
            process = rank_on("node2")
            leave_descriptors(process, 1)
            with besiege("node2") as crowd:
                assert crowd.stdout
                self.assertTrue(select.select([crowd.stdout], [], [], 30)[0], "the strangers are not turned away")
                job.go(caller)
                # Then it has none, and says so for the next stranger.
                self.assertIn("ulimit -n is", job.line_with("cannot take another TCP connection"))
                self.assertEqual(reached_from("node1"), {address_of("node2")})
                restore_descriptors(process)
                self.assertEqual(job.finish(), "")

    def way_with(self, **variables: str) -> set[str]:
        job = Job(2, 1, False, **variables)
        way = reached_from("node1")
        self.assertEqual(job.finish(), "")
        return way

    def interfaces(self) -> None:
        add_network("dead", "10.1.0.{}/24", is_joined=False)
        add_network("six", "fd77::{}/64", is_joined=True)
        add_network("fast0", "10.2.0.{}/24", is_joined=True)
        for wish, way in {"dead,eth0": "10.77.0.2", "dead, six": "fd77::2", "fast*": "10.2.0.2", "fd77::/16": "fd77::2",
                          "absent,10.2.0.0/16,eth0": "10.2.0.2", " All ": "10.77.0.2",
                          "^lo,eth0,10.1.0.0/24": "10.2.0.2"}.items():
            self.assertEqual(self.way_with(MINIMPI_TCP_INTERFACES=wish), {way}, wish)
        for variable in "OMPI_MCA_btl_tcp_if_include", "FI_TCP_IFACE", "UCX_NET_DEVICES":
            self.assertEqual(self.way_with(**{variable: "fast0"}), {"10.2.0.2"}, variable)
        self.assertEqual(self.way_with(UCX_NET_DEVICES="mlx5_0:1"), {"10.77.0.2"})

        # With no word from the user, and only IPv6 between the hosts.
        isolate(1, 2)
        configure("node1", "link delete fast0")
        self.assertEqual(self.way_with(), {"fd77::2"})

    def ports(self) -> None:
        for variable in "MINIMPI_TCP_PORTS", "UCX_TCP_PORT_RANGE":
            job = Job(2, 1, False, **{variable: "50000-50001"})
            self.assertEqual([port for (_, port), _ in sockets("node1", "listening")], ["50000"])
            job.finish()
        for wish in "9-8", "1-65536", "0-5", "-3", "5-6-7":
            errors = self.failure_of("-genv", "MINIMPI_TCP_PORTS", wish, "-n", "2", RING)
            self.assertIn(f'MINIMPI_TCP_PORTS is "{wish}", but must be a range', errors)
        with socket.create_server(("", 50000)):
            result = subprocess.run([MPIEXEC, "-n", "2", RING], stderr=subprocess.PIPE, text=True, check=False,
                                    env=os.environ | {"MINIMPI_SHM": "off", "MINIMPI_TCP_PORTS": "50000"})
        self.assertIn("cannot listen on a TCP port from 50000 to 50000", result.stderr)

    def descriptors(self) -> None:
        """A rank that cannot call its peer, or take the call, says which limit is in the way."""
        for rank, text in (0, "rank 0 on node1 cannot reach rank 1"), (1, "cannot take another TCP connection"):
            job = Job(late=True)
            process = rank_on(HOSTS[rank])
            limit = leave_descriptors(process, 0)
            job.go(0)
            self.assertIn(f"ulimit -n is {limit}", job.line_with(text))
            if rank == 0:
                job.errors()
            else:
                restore_descriptors(process)
                job.finish()


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], f"Tcp.{sys.argv[1]}"])
