"""Signals reach the ranks, and nothing outlives mpiexec."""
import os
import signal
import subprocess
import time
from pathlib import Path

from launching import ACTOR, PATIENCE, Case, main, read_until

# A wrapper that ignores what it can, with an MPI program and a daemon behind it. Each prints its process id.
STUBBORN = ["sh", "-c", "trap '' INT TERM HUP; echo $$; setsid sh -c 'sleep 1000 & echo $!'; \"$@\"; sleep 1000", "sh",
            ACTOR, "init", "pid", "sleep=1000000"]


class Signals(Case):
    def start_stubborn(self) -> tuple["subprocess.Popen[bytes]", list[int]]:
        job, output = self.start("--grace", 0.2, "-n", 2, *STUBBORN)
        return job, [int(read_until(output, b"\n")) for _ in range(6)]

    def test_signals_are_forwarded(self) -> None:
        for name, status in [("INT", 130), ("TERM", 143), ("USR1", 0)]:
            job, output = self.start("-n", 2, "sh", "-c", f"trap 'echo got; kill $!; exit 0' {name}; exec 2>&-; "
                                     "sleep 1000 & echo ready; wait; sleep 1000")
            read_until(output, b"ready\nready\n")
            job.send_signal(signal.Signals["SIG" + name])
            read_until(output, b"got\ngot\n")
            self.assertEqual(job.wait(PATIENCE), status)

    def test_a_signal_to_the_group_is_not_blamed_on_a_rank(self) -> None:
        for _ in range(20):
            # Not `read`: a shell that gets the signal just before it blocks there puts the trap off for ever.
            job, output = self.start("sh", "-c", "trap 'exit 5' INT; echo ready; while :; do :; done")
            read_until(output, b"ready\n")
            os.killpg(job.pid, signal.SIGINT)
            self.assertEqual(job.wait(PATIENCE), 130)

    def test_a_signal_that_mpiexec_is_slow_to_take(self) -> None:
        script = "if test $PMI_RANK = 0; then trap 'exit 5' INT; else trap '' INT TERM; fi; echo ready; " \
                 "while :; do sleep 0.1; done"
        job, output = self.start("--grace", 0.2, "-n", 2, "sh", "-c", script)
        read_until(output, b"ready\nready\n")
        job.send_signal(signal.SIGSTOP)
        os.killpg(job.pid, signal.SIGINT)
        time.sleep(0.5)
        job.send_signal(signal.SIGCONT)
        self.assertEqual(job.wait(PATIENCE), 130)

    def test_ranks_that_ignore_a_signal_are_killed(self) -> None:
        job, processes = self.start_stubborn()
        job.terminate()
        self.assertEqual(job.wait(PATIENCE), 143)
        self.all_end(processes)

    def test_killing_mpiexec(self) -> None:
        job, processes = self.start_stubborn()
        job.kill()
        self.all_end(processes)

    def test_killing_the_process_group(self) -> None:
        job, processes = self.start_stubborn()
        os.killpg(job.pid, signal.SIGKILL)
        self.all_end(processes)

    def test_killing_all_that_is_called_mpiexec(self) -> None:
        """What pkill -9 -f would find of this job."""
        job, processes = self.start_stubborn()
        supervisor = int(Path(f"/proc/{processes[0]}/stat").read_text(encoding="utf-8").split()[3])
        for process in supervisor, job.pid:
            if b"mpiexec" in Path(f"/proc/{process}/cmdline").read_bytes():
                os.kill(process, signal.SIGKILL)
        self.all_end(processes)

    def test_killing_the_supervisor(self) -> None:
        job, processes = self.start_stubborn()
        supervisor = int(Path(f"/proc/{processes[0]}/stat").read_text(encoding="utf-8").split()[3])
        os.kill(supervisor, signal.SIGKILL)
        self.assertEqual(job.wait(PATIENCE), 137)
        self.all_end(processes)

    def test_killing_mpiexec_while_its_output_is_blocked(self) -> None:
        job, output = self.start("sh", "-c", "echo $$; exec yes")
        writer = int(read_until(output, b"\n"))
        job.kill()
        self.all_end([writer])

    def test_a_timeout_while_the_output_is_blocked(self) -> None:
        job, _ = self.start("--timeout", 0.2, "yes")
        self.assertEqual(job.wait(PATIENCE), 124)


main()
