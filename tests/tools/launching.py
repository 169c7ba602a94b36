"""What the tests of the tools share."""
import ctypes
import os
import select
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path
from typing import Any, NoReturn

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_DIR"])
MPIEXEC = str(BUILD / "tools/mpiexec")
ACTOR = str(BUILD / "tests/tools/actor")
EXCHANGE = str(BUILD / "tests/tools/exchange")
HELLO = [ACTOR, "init", "greet", "finalize"]
LOCATE = [ACTOR, "init", "locate", "finalize"]
PATIENCE = 30  # seconds, for anything that should be quick
SKIPPED = 77

Result = subprocess.CompletedProcess[str]


def run(*command: object, **options: Any) -> Result:
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.PIPE)
    return subprocess.run([str(word) for word in command], text=True, timeout=4 * PATIENCE, check=False, **options)


def mpiexec(*arguments: object, **options: Any) -> Result:
    return run(MPIEXEC, "--timeout", PATIENCE, *arguments, **options)


def python(code: str) -> list[str]:
    return [sys.executable, "-ISc", code]


def greetings(size: int) -> list[str]:
    return [f"{rank} of {size}" for rank in range(size)]


def read_until(descriptor: int, ending: bytes) -> bytes:
    text = b""
    while not text.endswith(ending):
        try:
            letter = os.read(descriptor, 1) if select.select([descriptor], [], [], PATIENCE)[0] else b""
        except OSError:  # how a terminal ends
            letter = b""
        assert letter, f"{ending!r} did not come after {text!r}"
        text += letter
    return text


def is_alive(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text(encoding="utf-8").rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def stop(process: int) -> None:
    """The signal reaches one thread, and the others run on until that has had a core."""
    os.kill(process, signal.SIGSTOP)
    while not all("(stopped)" in status.read_text() for status in Path(f"/proc/{process}/task").glob("*/status")):
        time.sleep(0.01)


def trace(request: str, process: int) -> None:
    number = {"detach": 17, "seize": 0x4206, "interrupt": 0x4207}[request]
    assert ctypes.CDLL(None).ptrace(number, process, None, None) == 0, f"ptrace cannot {request} {process}"


class Case(unittest.TestCase):
    def need(self, program: str) -> str:
        return shutil.which(program) or self.skipTest(f"{program} is not installed")

    def succeeds(self, result: Result) -> str:
        self.assertEqual(result.returncode, 0, f"{result.args}\n{result.stdout}{result.stderr}")
        return result.stdout

    def prints(self, result: Result, lines: list[str]) -> None:
        """The command succeeded, with these lines in any order and no complaint."""
        self.assertEqual(sorted(self.succeeds(result).splitlines()), sorted(lines))
        self.assertEqual(result.stderr, "")

    def fails(self, result: Result, status: int, text: str) -> None:
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(text, result.stderr)

    def start(self, *arguments: object) -> tuple["subprocess.Popen[bytes]", int]:
        """Starts mpiexec in a session of its own, and returns it with the descriptor of its output."""
        job = subprocess.Popen([MPIEXEC, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                               start_new_session=True)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        assert job.stdout
        return job, job.stdout.fileno()

    def all_end(self, processes: list[int]) -> None:
        deadline = time.monotonic() + PATIENCE
        while any(map(is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual(list(filter(is_alive, processes)), [])


def enter_cluster(hosts: int) -> None:
    """Starts this script again on the head of simulated hosts, unless it is there."""
    if "AGENT" not in os.environ:
        cluster = str(HERE.parent / "harness/cluster")
        os.execv(cluster, [cluster, str(hosts), sys.executable, "-B", *sys.argv])


def located(*hosts: int) -> list[str]:
    """What the actor's `locate` prints, if the ranks are on the hosts with these numbers."""
    return [f"{rank} on node{host} of {hosts.count(host)}" for rank, host in enumerate(hosts)]


def main() -> NoReturn:
    # nohup and a shell's & have these ignored, which mpiexec would inherit and respect.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0)
