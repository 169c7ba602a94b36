"""mpiexec's command line."""
import os
import tempfile
from pathlib import Path

from launching import ACTOR, HELLO, MPIEXEC, Case, greetings, main, mpiexec, python, run

AFFINITY = python("import os; print(os.environ['PMI_RANK'], sorted(os.sched_getaffinity(0)))")


class Options(Case):
    def test_counts(self) -> None:
        self.prints(mpiexec(*HELLO), greetings(1))
        for option in (["-n", "3"], ["-np", "3"], ["--np=3"], ["-n3"]):
            self.prints(mpiexec(*option, *HELLO), greetings(3))

    def test_programs_that_know_no_mpi(self) -> None:
        self.prints(mpiexec("-n", 2, "echo", "-n", "--help\n"), ["--help"] * 2)

    def test_several_programs(self) -> None:
        self.prints(mpiexec(*HELLO, ":", "-n", 2, *HELLO), ["0 of 3", "1 of 3 in program 1", "2 of 3 in program 1"])

    def test_variables(self) -> None:
        show = ["sh", "-c", "echo $A,$B,$C,$D"]
        result = mpiexec("-env", "A", "own", "-genv", "A", "all", "-x", "B=b=1", "-x", "D", *show, ":",
                         "-x", "C=c", *show, env=os.environ | {"A": "old", "D": "d"})
        self.prints(result, ["own,b=1,,d", "all,b=1,c,d"])

    def test_variables_of_a_spawn(self) -> None:
        result = mpiexec("-x", "SPAWNED_A=old", "-x", "SPAWNED_C=c", ACTOR, "init",
                         "spawn-with=SPAWNED_A=a = $b\r\n\n SPAWNED_B=:\nSPAWNED_C\n", "finalize")
        self.prints(result, ["SPAWNED_A=a = $b", "SPAWNED_B=:", "SPAWNED_C=c"])
        self.assertIn("the key env", mpiexec(ACTOR, "init", "spawn-with==a").stderr)

    def test_directory(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            (folder / "where").write_text("pwd -P\n")
            (folder / "where").chmod(0o755)
            self.prints(mpiexec("-wdir", folder, "./where"), [str(folder)])
            self.prints(mpiexec("-wdir", "/", "./where", ":", "where", cwd=folder), ["/", str(folder)])

    def test_binding_stays_within_the_allowed_processors(self) -> None:
        allowed = sorted(os.sched_getaffinity(0))
        self.prints(mpiexec(*AFFINITY), [f"0 {allowed}"])
        self.prints(mpiexec("--cpus-per-rank", 1, "--bind-to", "none", *AFFINITY), [f"0 {allowed}"])
        self.prints(mpiexec("--cpus-per-rank", len(allowed), *AFFINITY), [f"0 {allowed}"])
        self.prints(run("taskset", "-c", allowed[-1], MPIEXEC, "-n", 2, "--bind-to", "core", *AFFINITY),
                    [f"{rank} {allowed[-1:]}" for rank in range(2)])

    def test_binding_gives_each_rank_its_own(self) -> None:
        allowed = sorted(os.sched_getaffinity(0))
        lines = self.succeeds(mpiexec("-n", len(allowed), "--bind-to", "hwthread", *AFFINITY)).splitlines()
        self.assertCountEqual([line.split()[1] for line in lines], [f"[{processor}]" for processor in allowed])

    def test_flags_of_open_mpi(self) -> None:
        self.prints(mpiexec("--allow-run-as-root", "--oversubscribe", "--map-by", ":OVERSUBSCRIBE", "true"), [])

    def test_help_and_version(self) -> None:
        self.assertIn("--tag-output", self.succeeds(mpiexec("--help")))
        self.assertIn("minimpi", self.succeeds(mpiexec("--version")))

    def test_a_mistake_gets_one_line_and_starts_nothing(self) -> None:
        mistakes: list[tuple[list[str], int, str]] = [
            ([], 2, "no program"),
            (["echo", ":"], 2, "no program"),
            (["-n"], 2, "-n needs a value"),
            (["-n", "0", "echo"], 2, '-n is "0"'),
            (["-n", "2x", "echo"], 2, '-n is "2x"'),
            (["-n", "99999999999", "echo"], 2, "99999999999"),
            (["--frobnicate", "echo"], 2, "unknown option --frobnicate"),
            (["-", "echo"], 2, "unknown option -"),
            (["--tag-output=1", "echo"], 2, "takes no value"),
            (["--bind-to", "moon", "echo"], 2, "moon"),
            (["--timeout", "nan", "echo"], 2, "nan"),
            (["--grace"], 2, "--grace needs a value"),
            (["--grace", "echo"], 2, '--grace is "echo"'),
            (["--grace", "-1", "echo"], 2, '--grace is "-1"'),
            (["--grace=", "echo"], 2, '--grace= is ""'),
            (["--grace", "5s", "echo"], 2, '--grace is "5s"'),
            (["--grace", "inf", "echo"], 2, '--grace is "inf"'),
            (["--grace", "5", "--show", "-host", "a,b", "echo"], 2, "--grace cannot be passed"),
            (["-env", "", "1", "echo"], 2, "name of a variable"),
            (["-wdir", "/no/such/place", "echo"], 2, "/no/such/place"),
            (["echo", ":", "-n", "4", "no-such-program"], 127, "no-such-program"),
            (["/"], 126, "Is a directory"),
            (["/etc/passwd"], 126, "Permission denied"),
        ]
        for arguments, status, text in mistakes:
            with self.subTest(arguments):
                result = mpiexec(*arguments)
                self.fails(result, status, text)
                self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1))


main()
