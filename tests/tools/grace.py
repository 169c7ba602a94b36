"""mpiexec destroys no work, and still ends. The checks mostly sleep, so they run side by side."""
import os
import pty
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1
from typing import Any

from launching import ACTOR, MPIEXEC, PATIENCE, Case, Result, main, mpiexec, python, read_until, stop

FOR_EVER = "sleep=1000000"
SAVE = ["sleep=4500", "say=saved"]  # for longer than a rank may be stuck
QUICK_SAVE = ["sleep=1000", "say=saved"]  # for longer than a failed job lasts


def catching(number: int, *steps: str) -> list[str]:
    return [ACTOR, "init", f"catch={number:d}", "pid", "await", *steps]


class Job(subprocess.Popen[bytes]):
    """Two ranks, once each has printed its process id."""

    def __init__(self, *arguments: object) -> None:
        super().__init__([MPIEXEC, "--timeout", str(4 * PATIENCE), "-n", "2", *map(str, arguments)],
                         stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                         start_new_session=True)
        assert self.stdout and self.stderr
        self.output, self.complaints = self.stdout, self.stderr
        self.ranks: list[int] = []
        while len(self.ranks) < 2:
            line = read_until(self.output.fileno(), b"\n")
            if b" of " not in line:  # one rank's greeting may overtake the other's id
                self.ranks.append(int(line))

    def __exit__(self, *problem: Any) -> None:
        self.kill()
        super().__exit__(*problem)

    def signal_ranks(self, number: int) -> None:
        for rank in self.ranks:
            os.kill(rank, number)


class Grace(Case):
    def ends(self, job: Job, status: int, saved: int, text: str = "") -> None:
        output, errors = job.communicate(timeout=2 * PATIENCE)
        self.fails(Result(job.args, job.returncode, "", errors.decode()), status, text)
        self.assertEqual(output.count(b"saved\n"), saved, errors)

    def check_handlers_get_their_time(self) -> None:
        with Job(*catching(SIGTERM, *SAVE, "finalize")) as job:
            job.terminate()
            self.ends(job, 143, 2, "waiting for ranks 0-1 to finish after signal 15")

    def check_a_signal_to_the_group_comes_once(self) -> None:
        for number in SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1:
            with Job(*catching(number, *QUICK_SAVE, "finalize")) as job:
                os.killpg(job.pid, number)
                self.ends(job, 0 if number == SIGUSR1 else 128 + number, 2)

    def check_a_signal_to_every_process_comes_once(self) -> None:
        with Job(*catching(SIGTERM, *QUICK_SAVE, "finalize")) as job:
            supervisor = int(Path(f"/proc/{job.ranks[0]}/stat").read_text(encoding="utf-8").split()[3])
            stop(supervisor)
            os.kill(supervisor, SIGTERM)
            os.killpg(job.pid, SIGTERM)
            os.kill(supervisor, signal.SIGCONT)
            self.ends(job, 143, 2)

    def check_a_later_signal_is_passed_on_too(self) -> None:
        with Job(*catching(SIGTERM, FOR_EVER)) as job:
            os.killpg(job.pid, SIGTERM)
            read_until(job.complaints.fileno(), b"waiting for")
            job.terminate()
            self.ends(job, 143, 0)

    def check_a_signal_only_to_ranks_kills_one(self) -> None:
        with Job(ACTOR, "init", "0:save=1", "pid", FOR_EVER) as job:
            job.signal_ranks(SIGTERM)
            self.ends(job, 143, 1, "rank 1 (actor) was killed by signal 15")

    def check_a_signal_only_to_ranks_makes_one_exit(self) -> None:
        with Job(ACTOR, "init", "0:save=4", "1:save=2", "pid", FOR_EVER) as job:
            job.signal_ranks(SIGTERM)
            self.ends(job, 1, 2, "rank 1 (actor) exited with status 0 without calling MPI_Finalize")

    def check_a_wrapper_dies_and_its_filters_live(self) -> None:
        with Job("sh", "-c", '"$@" | cat | cat; echo saved', "sh", *catching(SIGTERM, "finalize", *SAVE)) as job:
            job.terminate()
            self.ends(job, 143, 2)

    def check_other_ranks_may_fail(self) -> None:
        for failure in "1:exit=3", "1:exit=0", "1:raise=9":
            with Job(*catching(SIGTERM, failure, *QUICK_SAVE, "exit=0")) as job:
                job.terminate()
                self.ends(job, 143, 1)

    def check_a_rank_that_waits_for_a_dead_one_is_ended(self) -> None:
        with Job(*catching(SIGTERM, "1:exit=0", *SAVE, "finalize")) as job:
            job.terminate()
            self.ends(job, 143, 1, "killing rank 0, stuck in MPI after the end of rank 1")

    def check_a_handler_that_interrupts_a_wait_is_not_stuck(self) -> None:
        with Job(ACTOR, "init", "0:save=6", "pid", "0:barrier", FOR_EVER) as job:
            time.sleep(1)
            job.terminate()
            self.ends(job, 143, 1)

    def check_an_abort_still_ends_the_job(self) -> None:
        with Job(*catching(SIGTERM, "1:abort=5", FOR_EVER)) as job:
            job.terminate()
            self.ends(job, 143, 0, "aborted the job with code 5")

    def check_a_failure_gives_handlers_no_time(self) -> None:
        with Job(*catching(SIGTERM, FOR_EVER)) as job:
            os.kill(job.ranks[0], signal.SIGKILL)
            self.ends(job, 137, 0)

    def check_a_stopped_rank_ends(self) -> None:
        with Job(ACTOR, "init", "pid", FOR_EVER) as job:
            stop(job.ranks[0])
            job.terminate()
            self.ends(job, 143, 0)

    def check_ranks_that_ignore_the_signal_and_idle_are_ended(self) -> None:
        with Job("sh", "-c", "trap '' TERM; echo $$; sleep 1000") as job:
            job.terminate()
            self.ends(job, 143, 0, "nothing has worked")

    def check_a_second_interrupt(self) -> None:
        with Job("sh", "-c", "trap 'sleep 1000' INT; echo $$; while :; do sleep 1; done") as job:
            job.send_signal(SIGINT)
            read_until(job.complaints.fileno(), b"a second Ctrl-C")
            job.send_signal(SIGINT)
            self.ends(job, 130, 0)

    def check_a_limit(self) -> None:
        for seconds in 0, 0.3:
            with Job("--grace", seconds, *catching(SIGTERM, FOR_EVER)) as job:
                job.terminate()
                self.ends(job, 143, 0, "the time of --grace is up")

    def check_a_timeout_gives_only_a_limited_grace(self) -> None:
        self.fails(mpiexec("--timeout", 1, *catching(SIGTERM, FOR_EVER)), 124, "timeout")
        script = "trap 'sleep 1; echo saved; exit' TERM; sleep 1000 & wait"
        result = mpiexec("--timeout", 3, "--grace", PATIENCE, "sh", "-c", script)
        self.assertEqual((result.returncode, result.stdout), (124, "saved\n"))

    def check_a_reader_that_dies_of_the_signal(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            script = "trap 'for i in 1 2 3; do echo; sleep 0.4; done; touch $PMI_RANK; exit' TERM; echo $$; sleep 1000"
            with Job("-wdir", folder, "sh", "-c", script + " & wait") as job:
                job.output.close()
                job.terminate()
                self.assertEqual(job.wait(PATIENCE), 143)
            self.assertCountEqual(os.listdir(folder), ["0", "1"])

    def check_a_late_reader_loses_nothing(self) -> None:
        with Job("sh", "-c", "trap 'yes saved | head -n 8000; exit' TERM; echo $$; sleep 1000 & wait") as job:
            job.terminate()
            time.sleep(4)
            self.ends(job, 143, 16000)

    def check_a_reader_that_never_reads(self) -> None:
        with Job("sh", "-c", "trap 'yes saved | head -n 8000; exit' TERM; echo $$; sleep 1000 & wait") as job:
            job.terminate()
            self.assertEqual(job.wait(2 * PATIENCE), 143)
            self.assertIn(b"was dropped", job.complaints.read())

    def check_a_failure_after_finalize_kills_nobody(self) -> None:
        for failure, status in ("1:exit=3", 3), ("1:raise=9", 137), ("1:raise=15", 143), ("1:barrier", 16):
            with Job(ACTOR, "init", "pid", "finalize", failure, *QUICK_SAVE, "exit=4") as job:
                self.ends(job, status, 1, "rank 1 (actor)")

    def check_a_failure_after_finalize_strands_nobody(self) -> None:
        with Job("sh", "-c", '"$@" && "$@"', "sh", ACTOR, "pid", "init", "finalize", "1:exit=3") as job:
            self.ends(job, 3, 0, "while other ranks wait for it")

    def check_a_failure_between_sessions_strands_nobody(self) -> None:
        with Job(ACTOR, "pid", "session", "1:exit=3", *QUICK_SAVE, "session") as job:
            self.ends(job, 3, 1, "killing rank 0, stuck in MPI")

    def check_a_background_writer(self) -> None:
        self.prints(mpiexec("sh", "-c", "(sleep 3; echo saved) &"), ["saved"])

    def check_a_background_process_that_works_for_long(self) -> None:
        work = python("import time\nfor _ in range(6):\n  time.sleep(2); end = time.process_time() + 0.08\n"
                      "  while time.process_time() < end: pass\nprint('saved')")
        self.assertEqual(self.succeeds(mpiexec("--timeout", 0, "sh", "-c", '"$@" &', "sh", *work)), "saved\n")

    def check_a_daemon_is_ended(self) -> None:
        for options in ["--timeout", "0"], ["--grace", "0"]:
            result = mpiexec(*options, "setsid", "-w", "sh", "-c", "sleep 1000 & echo $!")
            self.fails(result, 0, f"(process {int(result.stdout)})")
            self.all_end([int(result.stdout)])

    def test_side_by_side(self) -> None:
        names = [name for name in dir(self) if name.startswith("check_")]
        with ThreadPoolExecutor(len(names)) as pool:
            for name, future in [(name, pool.submit(getattr(self, name))) for name in names]:
                with self.subTest(name):
                    future.result()

    def test_a_second_key_press(self) -> None:
        job, terminal = pty.fork()
        if job == 0:
            os.execv(MPIEXEC, [MPIEXEC, *catching(SIGINT, "sleep=300", "say=saved", FOR_EVER)])
        self.addCleanup(os.close, terminal)
        read_until(terminal, b"\n")
        os.write(terminal, b"\x03")
        read_until(terminal, b"saved")
        os.write(terminal, b"\x03")
        read_until(terminal, b"ended by signal 2")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]), 130)


main()
