"""For scripts that look at a job of the program RING, their first argument, from the head of simulated hosts."""

import os
import shlex
import subprocess
import sys
import time
import unittest
from pathlib import Path

RING = sys.argv.pop(1)
HOSTS = os.environ["HOSTS"].split(",")
FOLDER = Path(os.environ["AGENT"]).parent  # it vanishes with the hosts, as all processes do


def on_host(host: str, *command: str) -> str:
    agent = [os.environ["AGENT"], host, shlex.join(command)]
    return subprocess.run(agent, check=True, stdout=subprocess.PIPE, text=True).stdout


def configure(host: str, *commands: str) -> None:
    subprocess.run(["ip", "-netns", host, "-batch", "-"], input="\n".join(commands), text=True, check=True)


def address_of(host: str) -> str:
    return f"10.77.0.{HOSTS.index(host) + 1}"


def sockets(host: str, state: str) -> list[list[tuple[str, str]]]:
    """The own and the other end of each TCP socket, as an address and a port."""
    lines = on_host(host, "ss", "-Htn", "state", state).replace("[::ffff:", "").replace("[", "").replace("]", "")
    return [[end.rpartition(":")[::2] for end in line.split()[2:4]] for line in lines.splitlines()]


def reached_from(host: str) -> set[str]:
    return {address for _, (address, _) in sockets(host, "established")} - {os.environ["HEAD"]}


def isolate(*numbers: int, state: str = "on") -> None:
    """These hosts still reach the launcher, but not each other."""
    for number in numbers:
        subprocess.run(["ip", "link", "set", f"port{number}", "type", "bridge_slave", "isolated", state], check=True)


def rank_on(host: str) -> int:
    processes = subprocess.run(["ip", "netns", "pids", host], check=True, stdout=subprocess.PIPE).stdout.split()
    return next(int(process) for process in processes if os.path.samefile(b"/proc/%s/exe" % process, RING))


class Job:
    """Ranks on the hosts from number `first` on. They have exchanged once, unless they are `late`, and wait."""

    def __init__(self, ranks: int = 2, first: int = 1, late: bool = False, **variables: str) -> None:
        self.folders = [FOLDER / f"rank-{first + rank}" for rank in range(ranks)]
        command = ["mpiexec.hydra", "-hosts", ",".join(HOSTS[first - 1:first - 1 + ranks])]
        for folder in self.folders:
            folder.mkdir(exist_ok=True)
            for file in folder.iterdir():
                file.unlink()
            command += ["-n", "1", RING, str(folder), *["late"] * late, ":"]
        environment = {name: value for name, value in os.environ.items() if name != "HYDRA_HOST_FILE"}
        self.process = subprocess.Popen(command[:-1], stderr=subprocess.PIPE, text=True, env=environment | variables)
        while not all((folder / "ready").exists() for folder in self.folders):
            assert self.process.poll() is None, self.errors()
            time.sleep(0.05)

    def go(self, *ranks: int) -> None:
        """Lets these ranks, or all, exchange again and end."""
        for rank in ranks or range(len(self.folders)):
            (self.folders[rank] / "go").touch()

    def line_with(self, text: str) -> str:
        assert self.process.stderr
        return next(str(line) for line in self.process.stderr if text in line)

    def errors(self) -> str:
        assert self.process.stderr
        with self.process.stderr as stream:
            text = str(stream.read())
        self.process.wait()
        print(text, file=sys.stderr)
        return text

    def finish(self) -> str:
        self.go()
        errors = self.errors()
        assert self.process.returncode == 0
        return errors


class Scenes(unittest.TestCase):
    def failure_of(self, *arguments: str) -> str:
        result = subprocess.run(["mpiexec.hydra", *arguments], stderr=subprocess.PIPE, text=True, check=False)
        print(result.stderr, file=sys.stderr)
        self.assertNotEqual(result.returncode, 0)
        return result.stderr
