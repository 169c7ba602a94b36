"""When spawned children end, and what mpiexec makes of it."""
import os
import signal
import subprocess

from launching import BUILD, PATIENCE, Case, Result, main, mpiexec, read_until, run

RELATIVE = str(BUILD / "tests/dynamic/spawn/relative")
FOR_EVER = "sleep 600000"


def family(children: str, parents: str) -> list[str]:
    return [RELATIVE, *f"init spawn {children} end {parents}".split()]


def processes(result: Result) -> list[int]:
    return [int(line) for line in result.stdout.split()]


class Lifetimes(Case):
    def test_mpiexec_waits_for_children(self) -> None:
        # They stay for longer than mpiexec lets other leftovers.
        command = family("init meet disconnect outlive sleep 1500 print late finalize", "meet disconnect finalize")
        self.prints(mpiexec("-n", 2, *command), ["late", "late"])

    def test_connected_children_die_with_a_failed_parent(self) -> None:
        for steps in ("", "free", "merge disconnect"):
            command = family(f"init print process meet {steps} {FOR_EVER}", f"meet {steps} crash")
            for result in (run(*command), mpiexec(*command)):
                with self.subTest(result.args):
                    self.assertIn("ends with its parents", result.stderr)
                    self.assertIn(result.returncode, (-signal.SIGKILL, 128 + signal.SIGKILL))
                    self.all_end(processes(result))

    def test_disconnected_children_survive_it(self) -> None:
        command = family("init meet disconnect sleep 700 print alive finalize", "meet disconnect crash")
        self.assertEqual(run(*command).stdout, "alive\nalive\n")
        result = mpiexec(*command)
        self.assertEqual(result.stdout, "alive\nalive\n")
        self.fails(result, 128 + signal.SIGKILL, "rank 0 (relative) was killed")

    def test_children_that_are_still_starting_die_with_it(self) -> None:
        with subprocess.Popen(family(f"print process {FOR_EVER}", ""), stdout=subprocess.PIPE) as parent:
            assert parent.stdout
            children = [int(read_until(parent.stdout.fileno(), b"\n")) for _ in range(2)]
            parent.kill()
            self.all_end(children)

    def test_an_interruption_ends_disconnected_children(self) -> None:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            job, output = self.start(*family(f"init disconnect print process {FOR_EVER}", "disconnect finalize"))
            children = [int(read_until(output, b"\n")) for _ in range(2)]
            job.send_signal(ending)
            self.all_end([job.pid, *children])
        result = mpiexec("--timeout", 2, *family(f"init disconnect {FOR_EVER}", "disconnect finalize"))
        self.fails(result, 124, "timeout")

    def test_children_get_their_time_after_a_signal(self) -> None:
        jobs = [self.start(*family(f"init save meet {parting} print ready {FOR_EVER}", f"meet {parting} {FOR_EVER}"))
                for parting in ["disconnect", ""]]
        for job, output in jobs:
            read_until(output, b"ready\nready\n")
            job.terminate()
        for job, _ in jobs:
            self.assertEqual(job.communicate(timeout=PATIENCE)[0], b"saved\nsaved\n")
            self.assertEqual(job.returncode, 143)

    def test_a_parent_outlives_a_failed_child(self) -> None:
        result = mpiexec("-n", 2, *family("init release crash", "release notice disconnect print fine finalize"))
        self.assertEqual(self.succeeds(result), "fine\nfine\n")
        self.assertIn("killed by signal 9", result.stderr)

    def test_a_child_does_not_blame_the_parent_for_its_sibling(self) -> None:
        for _ in range(10):
            result = mpiexec("-n", 2, *family(f"init merge release lose-one {FOR_EVER}",
                                              "merge release notice disconnect finalize"))
            self.assertIn("rank 1 (relative) was killed by signal 14", result.stderr)
            self.assertNotIn("of a connected job has died", result.stderr)

    def test_a_failure_that_no_parent_can_notice_is_the_status(self) -> None:
        self.fails(mpiexec(*family("init disconnect finalize exit 3", "disconnect finalize")), 3, "with status 3")

    def test_universe_size(self) -> None:
        alone = [RELATIVE, "init", "print", "universe", "finalize"]
        processors = len(os.sched_getaffinity(0))
        self.prints(run(*alone), [str(processors)])
        self.prints(mpiexec(*alone), [str(processors)])
        self.prints(mpiexec("-usize", 1, "-n", 2, *alone), ["2", "2"])
        self.prints(mpiexec("-usize", 77, *family("init print universe finalize", "finalize")), ["77", "77"])
        self.prints(run("env", "MPIEXEC_UNIVERSE_SIZE=9", *alone), ["9"])
        self.assertIn('is "many", not a number', run("env", "MPIEXEC_UNIVERSE_SIZE=many", *alone).stderr)
        self.fails(mpiexec(*alone, env=os.environ | {"MPIEXEC_UNIVERSE_SIZE": "0"}), 2, 'is "0", not a number')


main()
