"""Ending and reporting wait for nothing that the program has blocked, and still deliver the buffered output."""
import os
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
HOLDS = ["fgets", "list", "flockfile", "writer", "pipe", "broken", "stdout", "stderr", "loader", "atexit"]


def run(hold: str, end: str, ranks: int) -> tuple["subprocess.CompletedProcess[str]", str]:
    with tempfile.NamedTemporaryFile("r") as file:
        command = [f"{BUILD}/tools/mpiexec", "--timeout", "20", "-n", str(ranks), f"{BUILD}/tests/diagnosis/holder"]
        result = subprocess.run([*command, hold, end, file.name], capture_output=True, text=True, check=False,
                                env=os.environ | ({"MINIMPI_STALL_SECONDS": "0.2"} if end == "report" else {}))
        return result, file.read()


class HeldLocks(unittest.TestCase):
    def ends(self, end: str, ranks: int, status: int, *texts: str, holds: list[str] = HOLDS) -> None:
        with ThreadPoolExecutor(len(holds)) as pool:
            outcomes = list(pool.map(lambda hold: run(hold, end, ranks), holds))
        for hold, (result, file) in zip(holds, outcomes):
            with self.subTest(hold):
                self.assertEqual(result.returncode, status, result.stderr)
                for text in texts if hold != "stderr" else ():
                    self.assertRegex(result.stderr, text)
                if status != 0:
                    self.assertEqual(file, "to the file\n")
                    self.assertEqual(result.stdout, "" if hold == "stdout" else "to stdout\n")

    def test_abort(self) -> None:
        self.ends("abort", 1, 7, "errorcode 7")

    def test_abort_in_a_handler(self) -> None:
        self.ends("signal", 1, 7, "errorcode 7", holds=["list", "flockfile"])

    def test_two_threads_abort(self) -> None:
        self.ends("twice", 1, 7, "errorcode 7", holds=["list", "pipe"])

    def test_fatal_error(self) -> None:
        self.ends("error", 1, 6, "MPI_ERR_RANK", holds=["fgets", "list", "writer"])

    def test_deadlock(self) -> None:
        self.ends("deadlock", 1, 1, r"deadlock.*\n.*MPI_Recv.* at .*holder.c:\d+ in end")

    def test_long_wait_and_leak(self) -> None:
        self.ends("report", 2, 0, r"MPI_Barrier.* at .*holder.c:\d+ in report",
                  r"MPI_Irecv was never completed .* at .*holder.c:\d+ in report")


unittest.main(verbosity=2)
