"""A rank that fails ends the job, and mpiexec says which and why."""
import os
import signal
import subprocess
import time

from launching import ACTOR, MPIEXEC, PATIENCE, Case, main, mpiexec, python, read_until, run, stop, trace

FOR_EVER = "sleep=1000000"


class Failures(Case):
    def test_the_first_failure_gives_the_status(self) -> None:
        script = "test $PMI_RANK = 1 && exit 7; trap 'exit 9' TERM; sleep 1000 & wait"
        self.fails(mpiexec("-n", 3, "sh", "-c", script), 7, "rank 1 (sh) exited with status 7")

    def test_a_crash_that_is_seen_later_is_named_too(self) -> None:
        """Both ranks end while their parent is stopped. It then hears of them in the order in which it made them."""
        rank = python("import os, signal, time; signal.signal(signal.SIGHUP, lambda *_: os._exit(7)); "
                      "print(os.environ['PMI_RANK'], os.getpid(), os.getppid(), flush=True); "
                      "[time.sleep(0.05) for _ in range(10000)]")
        with subprocess.Popen([MPIEXEC, "--timeout", str(4 * PATIENCE), "-n", "2", *rank], stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
            assert job.stdout
            lines = sorted(read_until(job.stdout.fileno(), b"\n") for _ in range(2))
            (_, first, parent), (_, second, _) = (map(int, line.split()) for line in lines)
            stop(parent)
            os.kill(first, signal.SIGHUP)
            os.kill(second, signal.SIGALRM)
            self.all_end([first, second])
            os.kill(parent, signal.SIGCONT)
            self.assertRegex(job.communicate()[1], b"rank 0 .* status 7, and rank 1 .* was killed by signal 14")
        self.assertEqual(job.returncode, 7)

    def test_a_killed_rank(self) -> None:
        result = mpiexec("-n", 3, ACTOR, "init", "2:raise=9", "barrier")
        self.fails(result, 137, "rank 2 (actor) was killed by signal 9")

    def test_a_rank_that_is_slow_to_die(self) -> None:
        """Its status comes long after its connection has closed: here, only when its tracer has had it."""
        job, output = self.start(ACTOR, "init", "pid", FOR_EVER)
        process = int(read_until(output, b"\n"))
        trace("seize", process)
        os.kill(process, signal.SIGKILL)
        time.sleep(0.6)
        os.waitpid(process, 0)
        self.assertEqual(job.wait(PATIENCE), 137)

    def test_an_exit_before_init(self) -> None:
        for steps in (["1:exit=0", "0:sleep=100"], ["1:sleep=200", "1:exit=0"]):
            self.fails(mpiexec("-n", 2, ACTOR, *steps, "init"), 1, "rank 1 (actor) exited before MPI_Init")

    def test_an_exit_without_finalize(self) -> None:
        for code, status in [(0, 1), (5, 5)]:
            self.fails(mpiexec("-n", 2, ACTOR, "init", f"1:exit={code}", FOR_EVER), status,
                       f"rank 1 (actor) exited with status {code} without calling MPI_Finalize")

    def test_a_death_that_a_wrapper_hides(self) -> None:
        result = mpiexec("-n", 2, "sh", "-c", '"$@"; sleep 1000', "sh", ACTOR, "init", "1:raise=9", FOR_EVER)
        self.fails(result, 1, "rank 1 (sh) ended without calling MPI_Finalize")

    def test_abort_keeps_the_output_and_the_code(self) -> None:
        for code, status in [(42, 42)] * 10 + [(0, 0), (256, 1), (-1, 255)]:
            result = mpiexec("-n", 3, ACTOR, "init", "2:print=last words", f"2:abort={code}", "barrier")
            self.fails(result, status, f"rank 2 (actor) aborted the job with code {code}")
            self.assertEqual(result.stdout, "last words\n")

    def test_abort_behind_a_wrapper_and_outside_mpi(self) -> None:
        for steps in (["init", "0:abort=6"], ["0:abort=6"], ["init", "finalize", "0:abort=6"]):
            self.fails(mpiexec("-n", 2, "sh", "-c", '"$@"; true', "sh", ACTOR, *steps, FOR_EVER), 6, "rank 0")

    def test_abort_with_no_launcher(self) -> None:
        self.assertEqual(run(ACTOR, "init", "abort=6").returncode, 6)

    def test_timeout(self) -> None:
        self.fails(mpiexec("--timeout", 0.1, "-n", 2, "sh", "-c", "trap '' TERM; sleep 1000"), 124, "timeout of 0.1")

    def test_requests_that_make_no_sense(self) -> None:
        for text, complaint in [("cmd=dance", '"dance"'), ("x" * 5000, "over 2048 bytes")]:
            self.fails(mpiexec("bash", "-c", f"echo {text} >&$PMI_FD; sleep 1000"), 1, complaint)

    def test_too_few_descriptors(self) -> None:
        self.fails(run("sh", "-c", 'ulimit -n 64; exec "$0" -n 100 true', MPIEXEC), 1, "ulimit -n is 64")


main()
