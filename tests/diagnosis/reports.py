"""What is said about the programs of stuck.c, and that nothing is said about those of alive.c."""
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from launching import BUILD, MPIEXEC, PATIENCE, Case, Result, main, mpiexec, read_until, run, trace  # noqa: E402

STUCK = str(BUILD / "tests/diagnosis/stuck")
ALIVE = str(BUILD / "tests/diagnosis/alive")
WORLD = "MPI_COMM_WORLD"

# By scene and ranks: what the report must contain, in this order, with runs of blanks as one.
DEADLOCKS = {
    ("tag", 3): ["minimpi: deadlock: all 3 ranks are waiting and no message is on its way\n rank 0 MPI_Recv from "
                 f"rank 1, tag 7, {WORLD} at ", "stuck.c:", " in tag_scene\n",
                 "\n rank 1 did send tag 8, which nothing has "
                 f"received\n ranks 1-2 MPI_Barrier, {WORLD} at ", " in tag_scene"],
    ("comm", 2): ["rank 1 did send tag 7, which nothing has received, on another communicator: rows",
                  "rank 1 has already called MPI_Finalize", "rank 1 MPI_Finalize at ", " in main"],
    ("source", 4): ["ranks 0-2 MPI_Sendrecv from own rank+1, tag 3", "for rank 0: it was rank 3 that sent tag 3"],
    ("posted_tag", 2): ["its MPI_Irecv wants tag 1; rank 1 did send tag 2", "rank 1 MPI_Send to rank 0, tag 2"],
    ("large_sends", 1): ["the only rank is waiting", "rank 0 sends to itself"],
    ("large_sends", 2): ["rank 0 MPI_Send to rank 1", "ranks 0-1 each send before they receive, and a send of over"],
    ("synchronous_sends", 5): ["ranks 0-3 MPI_Ssend to own rank+1", "a synchronous send", "rank 4 MPI_Ssend to rank 0"],
    ("receives", 2): ["ranks 0-1 wait for each other"],
    ("own_tags", 7): ["rank 3 MPI_Recv from rank 4, tag 3", "ranks 4-6 MPI_Recv with other arguments"],
    ("halves", 6): ["ranks 0,2,4 MPI_Finalize", "from rank 3, tag 4, a communicator from MPI_Comm_split",
                    "(as its rank 1)", "ranks 3,5 MPI_Barrier", "rank 1 has not called it"],
    ("probe", 2): ["MPI_Probe from any rank, any tag", "MPI_Mprobe from rank 0, tag 5"],
    ("waits", 4): ["MPI_Wait for MPI_Irecv from rank 0, tag 0", "the request is from ", "waits_scene",
                   "MPI_Waitall for MPI_Irecv", "MPI_Waitany for MPI_Irecv", "2 other requests", "MPI_Waitsome for"],
    ("requests", 6): ["MPI_Isendrecv from rank 1, tag 6", "MPI_Psend_init to rank 2, tag 9", "every partition ready",
                      "MPI_Precv_init from rank 1", "MPI_Ssend_init to rank 4, tag 2", f"MPI_Ibarrier, {WORLD}",
                      "MPI_Comm_idup, rows", "ranks 0-4 have not called it"],
    ("persistent", 2): ["MPI_Wait for MPI_Barrier_init", "rank 1 may not have started it"],
    ("collectives", 4): ["MPI_Reduce, root 0", "different collectives: ranks 1-3 called MPI_Bcast"],
    ("alike_collectives", 2): ["MPI_Allreduce", "different collectives: rank 1 called MPI_Allgather"],
    ("passed_collective", 2): ["rank 1 MPI_Barrier", "different collectives: rank 0 sent its part of a broadcast"],
    ("forms", 2): ["MPI_Wait for MPI_Ibarrier", "different collectives: rank 1 called MPI_Barrier"],
    ("roots", 2): ["MPI_Bcast, root 1", "different roots: rank 1 gave root 0"],
    ("passed_root", 2): ["MPI_Bcast, root 0, rows", "different roots: rank 1 gave root 1"],
    ("counts", 9): ["ranks 1-8 MPI_Bcast, root 0, rows", "rank 0 has gone past this point", "root or count"],
    ("order", 4): ["ranks 0,2 MPI_Barrier, rows", "ranks 1,3 have not called it", "ranks 1,3 MPI_Barrier, columns"],
    ("constructors", 3): [f"MPI_Comm_split, {WORLD}", "MPI_Comm_create_group", "the same group and tag",
                          "MPI_Intercomm_create from rank 0, tag 11"],
    ("intercomm", 4): ["ranks 0-2 MPI_Barrier, both", "rank 3 has already called MPI_Finalize"],
    ("no_root", 2): ["MPI_Bcast, root 0, both", "no rank gave MPI_ROOT"],
    ("extra_barrier", 4): ["ranks 0,2-3 MPI_Finalize", f"rank 1 MPI_Barrier, {WORLD} at ", " in extra_barrier_scene",
                           "ranks 0,2-3 have already called MPI_Finalize"],
    ("extra_gather", 2): ["rank 0 MPI_Gatherv, root 0", "rank 1 has already called MPI_Finalize"],
    ("extra_copy", 2): ["rank 0 MPI_Comm_dup", "rank 1 has already called MPI_Finalize"],
    ("lock", 3): ["ranks 1-2 MPI_Win_lock for the lock at rank 1, halo", "rank 0 holds that lock exclusively"],
    ("shared_lock", 3): ["rank 0 MPI_Win_lock", "ranks 1-2 have taken that lock as shared"],
    ("all_locks_held", 3): ["MPI_Win_lock for the lock at rank 2, halo", "rank 1 has taken that lock as shared"],
    ("all_locks_wanted", 3): ["MPI_Win_lock_all for the lock at some rank, halo", "rank 1 holds that lock exclusively"],
    ("epochs", 3): ["MPI_Put for MPI_Win_post by rank 2, halo", "MPI_Win_wait for MPI_Win_complete by 1 rank",
                    "MPI_Win_fence, halo", "ranks 0-1 have not called it"],
    ("limit", 2): ["rank 0 MPI_Send to rank 1", "MINIMPI_UNEXPECTED_LIMIT (1048576 bytes)"],
    ("bsend", 2): ["MPI_Bsend: deadlock", "attach at least 1201024 bytes (MPI_ERR_BUFFER)"],
    ("probed_bsend", 2): ["rank 0 MPI_Bsend to rank 1, tag 1"],
    ("detach", 2): ["MPI_Buffer_detach, delivering a message to rank 1, tag 3"],
    ("idle_pool", 2): ["ranks 0-1 wait for each other"],
    ("threads_parked", 2): ["ranks 0-1 wait for each other"],
    ("operations", 2): ["different operations: rank 0 gave MPI_SUM, and rank 1 MPI_MAX"],
    ("later_operations", 3): ["different operations: rank 0 gave MPI_SUM, and rank 1 MPI_MAX"],
    ("threads_waiting", 2): ["rank 0 MPI_Recv", "rank 0 MPI_Recv", "rank 1 MPI_Recv", "rank 1 MPI_Recv"],
    ("threads_ending", 2): ["rank 0 MPI_Recv from rank 1"],
    ("session_left", 2): ["MPI_Recv from rank 1", "rank 1 has already finalized"],
    ("session_barrier", 2): ["or have finalized", "after fewer collective calls", "rank 1 finalized"],
    ("session_full", 2): ["MPI_Send, with no room for more messages to rank 1", "rank 1 has already finalized"],
    ("session_undelivered", 2): ["MPI_Session_finalize, delivering a message to rank 1, tag 4"],
}

# By scene: why it is only reported as a long wait.
DOUBTS = {
    "threads_idle": "it has other threads, which may call MPI",
    "port": "it has a port open",
    "connected": "it is connected to another job",
    "computing": "rank 0 running, or polling",
}


def settings(**values: object) -> dict[str, str]:
    return {**os.environ, **{"MINIMPI_" + name: str(value) for name, value in values.items()}}


def squeezed(text: str) -> str:
    return re.sub(" +", " ", text)


class Reports(Case):
    def side_by_side(self, checks: dict[object, Callable[[], None]]) -> None:
        with ThreadPoolExecutor(6) as pool:
            futures = {name: pool.submit(check) for name, check in checks.items()}
        for name, future in futures.items():
            with self.subTest(name):
                future.result()

    def says(self, text: str, parts: list[str]) -> None:
        self.assertRegex(squeezed(text), "(?s)" + ".*".join(map(re.escape, parts)))

    def is_deadlock(self, result: Result, parts: list[str]) -> None:
        self.assertNotIn(result.returncode, [0, 124], result.stderr)
        self.assertEqual(result.stderr.count("deadlock:"), 1, result.stderr)
        self.says(result.stderr, parts)

    def start_stuck(self, scene: str, **values: object) -> "subprocess.Popen[bytes]":
        job = subprocess.Popen([MPIEXEC, "--timeout", str(PATIENCE), "-n", "2", STUCK, scene], stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=settings(**values),
                               start_new_session=True)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        return job

    def interrupt_after_a_second(self, job: "subprocess.Popen[bytes]", has_stall_report: bool = True) -> str:
        assert job.stdout and job.stderr
        stream, ending = (job.stderr, b"with no progress") if has_stall_report else (job.stdout, b"started\n")
        start = read_until(stream.fileno(), ending)
        time.sleep(1)
        os.killpg(job.pid, signal.SIGINT)
        text = (start + job.communicate(timeout=PATIENCE)[1]).decode()
        self.assertEqual(job.returncode, 130, text)
        self.assertNotIn("minimpi: deadlock", text)
        return text

    def test_deadlocks(self) -> None:
        def check(scene: str, ranks: int) -> Callable[[], None]:
            return lambda: self.is_deadlock(mpiexec("-n", ranks, STUCK, scene, env=settings(UNEXPECTED_LIMIT="1M")),
                                            DEADLOCKS[scene, ranks])
        self.side_by_side({key: check(*key) for key in DEADLOCKS})

    def test_a_leader_that_waits_is_not_called_missing(self) -> None:
        result = mpiexec("-n", 4, STUCK, "leaders")
        self.is_deadlock(result, ["rank 0 MPI_Intercomm_create from rank 1, tag 0", "MPI_Intercomm_create, a comm"])
        self.assertNotIn("not called it", result.stderr)

    def test_no_false_alarm(self) -> None:
        def check(scene: str) -> Callable[[], None]:
            return lambda: self.prints(mpiexec("-n", 2, ALIVE, scene), [])
        threads = [f"{kind}_thread" for kind in "engine relayed shared signalled terminated interrupted named".split()]
        self.side_by_side({scene: check(scene) for scene in ["slow", "stopped", "thread", "grequest", "handler",
                                                             "full_buffers", "sessions", *threads]})

    def test_doubts_are_reported_once_and_end_nothing(self) -> None:
        def check(scene: str) -> None:
            for seconds in [1.5, 5, 15]:  # until the ranks have had the time to get there
                text = self.interrupt_after_a_second(self.start_stuck(scene, STALL_SECONDS=seconds))
                if DOUBTS[scene] in text:
                    break
            self.assertEqual(text.count("with no progress"), 1, text)
            self.says(text, [f"has waited {seconds} s", DOUBTS[scene], "mpiexec: where the ranks were:",
                             "rank 1 MPI_Recv from rank 0", " in receive\n"])

        def check_silence(scene: str, seconds: float) -> None:
            text = self.interrupt_after_a_second(self.start_stuck(scene, STALL_SECONDS=seconds), has_stall_report=False)
            self.assertNotIn("minimpi:", text)

        def bind(scene: str) -> Callable[[], None]:
            return lambda: check(scene)
        self.side_by_side({**{scene: bind(scene) for scene in DOUBTS}, "accept": lambda: check_silence("accept", 0.3),
                           "off": lambda: check_silence("computing", 0)})

    def test_a_long_wait_in_init_is_reported_and_ends_nothing(self) -> None:
        late = ["sh", "-c", 'read -r _ && exec "$0" slow', ALIVE]
        with subprocess.Popen([MPIEXEC, "--timeout", str(PATIENCE), *late, ":", ALIVE, "slow"], stdin=subprocess.PIPE,
                              stderr=subprocess.PIPE, env=settings(STALL_SECONDS=0.3)) as job:
            assert job.stderr
            text = read_until(job.stderr.fileno(), b"start or end MPI").decode()
            job.communicate(b"\n")
        self.says(text, ["ranks have waited 0.3 s", "rank 0 MPI not started", "rank 1 waiting for the others"])
        self.assertEqual(job.returncode, 0)

    def test_a_timeout_says_where_the_ranks_were(self) -> None:
        for seconds in [1, 5, 20]:  # until the ranks have had the time to get there
            result = run(MPIEXEC, "--timeout", seconds, "-n", 3, STUCK, "computing")
            if "ranks 1-2  MPI_Recv" in result.stderr:
                break
        self.assertEqual(result.returncode, 124)
        self.says(result.stderr, ["rank 0 running", f"ranks 1-2 MPI_Recv from rank 0, tag 2, {WORLD} at ",
                                  " in receive\n"])

    def test_a_traced_job_is_left_until_the_tracer_goes(self) -> None:
        job = self.start_stuck("traced")
        assert job.stdin and job.stdout
        process = max(int(read_until(job.stdout.fileno(), b"\n")) for _ in range(2))
        trace("seize", process)
        job.stdin.write(b"\n")
        job.stdin.flush()
        time.sleep(1)
        self.assertIsNone(job.poll())
        trace("interrupt", process)
        os.waitpid(process, 0)
        trace("detach", process)
        self.assertIn(b"deadlock: all 2 ranks", job.communicate(timeout=PATIENCE)[1])

    def test_what_was_printed_appears(self) -> None:
        self.assertEqual(sorted(mpiexec("-n", 2, STUCK, "receives").stdout.splitlines()),
                         ["rank 0 came this far", "rank 1 came this far"])

    def test_other_launchers(self) -> None:
        self.is_deadlock(run(STUCK, "receives"), ["the only rank"])
        self.is_deadlock(run(self.need("mpiexec.hydra"), "-n", 3, STUCK, "tag"), DEADLOCKS["tag", 3])

    def test_a_large_job_has_a_short_report(self) -> None:
        ranks = int(os.environ.get("LARGE_JOB", "256"))
        result = mpiexec("-n", ranks, STUCK, "large_sends")
        self.is_deadlock(result, [f"ranks 0-{ranks - 2} MPI_Send to own rank+1", f"ranks 0-{ranks - 1} each send"])
        self.assertLessEqual(len([line for line in result.stderr.splitlines() if "called from" not in line]), 5)


main()
