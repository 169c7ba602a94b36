"""What the tests of profiles and traces share. Each of `Checks` runs under every kind of launcher."""
import json
import os
import signal
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from launching import BUILD, MPIEXEC, PATIENCE, Case, Result, read_until, run

HERE = Path(__file__).resolve().parent
PLANTED = str(BUILD / "tests/diagnosis/profile/planted")
SOURCE = (HERE / "planted.c").read_text(encoding="utf-8").splitlines()
LARGE = 1 << 20
HOSTILE = "<img src=x onerror=alert(1)>&\"'.c"

Data = dict[str, Any]


def place_of(mark: str) -> str:
    [number] = [number for number, line in enumerate(SOURCE, 1) if line.endswith(f"/* {mark} */")]
    return f"planted.c:{number} "


class Recording(Case):
    """Runs jobs in a folder of their own, under minimpi's mpiexec."""

    hosts = 1

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def command(self, ranks: int, options: list[str], program: list[str]) -> list[str]:
        return [MPIEXEC, "-n", str(ranks), *options, *program]

    def launch(self, ranks: int, name: str, *options: str, program: str = PLANTED) -> Result:
        return run(*self.command(ranks, list(options), [program, name]), cwd=self.folder)

    def load(self, name: str) -> Data:
        data: Data = json.loads((self.folder / name).read_bytes().decode("utf-8"))
        return data

    def files(self) -> list[str]:
        return sorted(os.listdir(self.folder))

    def profile(self, ranks: int, name: str) -> tuple[Data, str]:
        result = self.launch(ranks, name, "--profile=p.json")
        self.succeeds(result)
        profile = self.load("p.json")
        self.assertEqual((profile["size"], len(profile["ranks"]), profile["finished"]), (ranks, ranks, True))
        self.assertEqual(profile["hosts"], self.hosts)
        return profile, result.stderr

    def line(self, profile: Data, mark: str) -> Data:
        lines: list[Data] = [line for line in profile["lines"] if place_of(mark) in line["place"]]
        self.assertEqual(len(lines), 1, mark)
        return lines[0]

    def finding(self, profile: Data, kind: str) -> Data:
        findings: list[Data] = [finding for finding in profile["findings"] if finding["kind"] == kind]
        self.assertTrue(findings, f"no {kind} in {profile['findings']}")
        return findings[0]

    def events(self, phase: str, name: str = "t.json") -> list[Data]:
        """The ends of arrows count as the phases flow_out and flow_in."""
        return [event for event in self.load(name)["traceEvents"]
                if event.get(phase) or (event["ph"] == phase and "bind_id" not in event)]

    def enclosing(self, calls: list[Data], event: Data) -> str:
        [name] = [call["name"] for call in calls
                  if call["tid"] == event["tid"] and call["ts"] <= event["ts"] <= call["ts"] + call["dur"] + 0.0005]
        return str(name)

    def arrows(self) -> list[tuple[Data, Data]]:
        """Each end of one has its start, at the rank that it says."""
        starts = {event["bind_id"]: event for event in self.events("flow_out")}
        ends = self.events("flow_in")
        self.assertEqual(len(starts), len(self.events("flow_out")))
        self.assertEqual(len({end["bind_id"] for end in ends}), len(ends))
        for end in ends:
            self.assertEqual(starts[end["bind_id"]]["args"]["to"], end["pid"] - 1)
        return [(starts[end["bind_id"]], end) for end in ends]


class Checks(Recording):
    def test_a_late_rank_is_named(self) -> None:
        for name in "allreduce", "ring", "halo", "wildcard", "nonblocking", "arena", "fence":
            with self.subTest(name):
                profile, screen = self.profile(6, name)
                line, finding = self.line(profile, name), self.finding(profile, "late rank")
                self.assertEqual(line["held_up_by"][0]["rank"], 4)
                self.assertGreater(line["waiting"], line["moving"])
                self.assertEqual((finding["rank"], profile["lines"][finding["line"]]), (4, line))
                self.assertRegex(screen, rf"rank 4 \(\d+%\) .* {line['call']} at {place_of(name)}")
                self.assertIn("Rank 4 is late", screen)

    def test_imbalance_is_named(self) -> None:
        profile, _ = self.profile(6, "uneven")
        finding = self.finding(profile, "imbalance")
        self.assertEqual((finding["rank"], profile["lines"][finding["line"]]), (5, self.line(profile, "uneven")))
        self.assertRegex(finding["text"], "rank 5 computed for .* rank 0 for")
        self.assertGreaterEqual(profile["ranks"][5]["computing"], 0.5)

    def test_a_flood_is_named(self) -> None:
        profile, _ = self.profile(2, "flood")
        line, finding = self.line(profile, "flood"), self.finding(profile, "tiny messages")
        self.assertEqual((finding["rank"], profile["lines"][finding["line"]]), (1, line))
        self.assertEqual((line["calls"], line["sizes"]), (200000, [{"from": 4, "messages": 200000}]))

    def test_counts_are_exact(self) -> None:
        profile, _ = self.profile(3, "counts")
        each = LARGE + LARGE // 2
        expected = {  # calls, messages, bytes sent and bytes received
            "send": (9, 9, 3 * each, 0), "irecv": (9, 9, 0, 3 * each), "nobody": (3, 0, 0, 0),
            "sendrecv": (3, 3, 72, 72), "mrecv": (3, 3, 0, 21), "send_init": (3, 12, 120, 0),
            "recv_init": (3, 12, 0, 120), "cancelled": (3, 0, 0, 0), "bcast": (3, 3, 100, 200),
            "gather": (3, 3, 15, 15), "alltoall": (3, 3, 72, 72), "allreduce_init": (3, 6, 72, 72),
            "put": (3, 3, 90, 0), "get": (3, 3, 0, 150), "waitall": (12, 24, 120, 120),
            "allgather": (3, 3, 21, 63), "exscan": (3, 3, 24, 16), "neighbours": (3, 3, 40, 40),
        }
        for mark, figures in expected.items():
            line = self.line(profile, mark)
            self.assertEqual((line["calls"], line["messages"], line["bytes_sent"], line["bytes_received"]), figures,
                             mark)
        self.assertEqual((self.line(profile, "send")["smallest"], self.line(profile, "send")["largest"]), (0, LARGE))
        self.assertEqual(profile["pairs"], [{"from": rank, "to": (rank + 2) % 3, "messages": 11,
                                             "bytes": each + 24 + 7 + 40 + 30 + 50} for rank in range(3)])

    def test_the_trace_has_every_call_and_message(self) -> None:
        self.succeeds(self.launch(3, "counts", "--trace", "t.json", "--profile=p.json"))
        self.assertEqual(self.files(), ["p.json", "t.json"])
        calls = self.events("X")
        counted: Counter[str] = Counter()
        for line in self.load("p.json")["lines"]:
            counted[line["call"]] += line["calls"]
        self.assertEqual(Counter(call["name"] for call in calls), counted)
        self.assertEqual(Counter((self.enclosing(calls, start), self.enclosing(calls, end))
                                 for start, end in self.arrows()),
                         {("MPI_Send", "MPI_Wait"): 9, ("MPI_Sendrecv", "MPI_Sendrecv"): 3,
                          ("MPI_Isend", "MPI_Mrecv"): 3, ("MPI_Startall", "MPI_Waitall"): 12})

    def test_a_job_that_aborts_gives_what_it_had(self) -> None:
        for name in "abort", "error":
            with self.subTest(name):
                result = self.launch(3, name, "--profile=p.json", "--trace", "t.json")
                self.assertNotEqual(result.returncode, 0)
                self.was_cut_short(result.stderr)

    def test_a_job_that_is_interrupted_gives_what_it_had(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM:
            command = self.command(3, ["--profile=p.json", "--trace", "t.json"], [PLANTED, "signal"])
            with self.subTest(number), subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL,
                                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
                self.addCleanup(job.kill)
                assert job.stdout
                read_until(job.stdout.fileno(), b"ready\n")
                job.send_signal(number)
                self.was_cut_short(job.communicate(timeout=PATIENCE)[1].decode())

    def test_a_job_in_a_deadlock_gives_what_it_had(self) -> None:
        result = self.launch(3, "deadlock", "--profile=p.json")
        self.assertIn("minimpi: deadlock", result.stderr)
        self.assertEqual(self.line(self.load("p.json"), "forever")["calls"], 2)

    def test_sessions_are_recorded(self) -> None:
        profile, _ = self.profile(3, "session")
        self.assertEqual(self.line(profile, "session")["calls"], 3)
        self.assertGreaterEqual(profile["ranks"][2]["computing"], 0.09, "its sleep after the session is no MPI time")

    def was_cut_short(self, screen: str) -> None:
        self.assertIn("The job did not finish", screen)
        profile = self.load("p.json")
        line = self.line(profile, "forever")
        self.assertEqual((profile["finished"], len(profile["ranks"])), (False, 3))
        self.assertEqual((line["calls"], line["held_up_by"][0]["rank"]), (2, 2))
        self.assertGreater(line["waiting"], line["moving"])
        self.assertEqual([call["pid"] for call in self.events("X") if call["name"] == "MPI_Recv"], [1, 2])
        self.assertEqual(len(self.arrows()), 3)
        for name in "p.json", "t.json":
            (self.folder / name).unlink()
        self.assertEqual(self.files(), [])
