"""Which processes join the job, through wrappers and in confined places."""
import os

from launching import ACTOR, EXCHANGE, HELLO, MPIEXEC, Case, greetings, main, mpiexec, python, run

CLOSING_WRAPPER = python("import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], close_fds=True))")
PLAIN_PMI = ["env", "-u", "PMI_MINIMPI"]


class Joining(Case):
    def test_no_launcher(self) -> None:
        self.prints(run(*HELLO), greetings(1))

    def test_values_reach_every_rank(self) -> None:
        self.prints(mpiexec("-n", 3, EXCHANGE), [])
        self.prints(mpiexec("-n", 3, *PLAIN_PMI, EXCHANGE), [])

    def test_a_wrapper_that_closes_descriptors(self) -> None:
        self.prints(mpiexec("-n", 2, *CLOSING_WRAPPER, *HELLO), greetings(2))

    def test_a_wrapper_that_clears_the_environment(self) -> None:
        self.prints(mpiexec("-n", 2, "env", "-i", ACTOR, "init", "child", *HELLO[2:]), greetings(2) + greetings(1) * 2)
        self.prints(mpiexec("-n", 2, MPIEXEC, "-n", 3, "env", "-i", *HELLO), greetings(3) * 2)
        self.prints(mpiexec("-n", 2, "env", "-u", "PMI_FD", "-u", "PMI_SIZE", *HELLO), greetings(1) * 2)

    def test_a_wrapper_that_runs_two_programs(self) -> None:
        self.prints(mpiexec("-n", 2, "sh", "-c", '"$@" && "$@"', "sh", *HELLO), greetings(2) * 2)

    def test_a_child_is_a_job_of_one(self) -> None:
        for wrapper in (["env"], CLOSING_WRAPPER, PLAIN_PMI):
            result = mpiexec("-n", 2, *wrapper, ACTOR, "init", "child", "fork", "greet", "finalize", "child")
            self.prints(result, greetings(2) + greetings(1) * 4)

    def test_a_rank_may_run_mpiexec(self) -> None:
        self.prints(mpiexec("-n", 2, MPIEXEC, "-n", 3, *HELLO), greetings(3) * 2)

    def test_sessions_open_the_launcher_again(self) -> None:
        self.prints(mpiexec("-n", 3, ACTOR, "session", "session", *HELLO[1:], "session"), greetings(3) * 4)

    def test_a_launcher_that_cannot_be_reached_is_an_error(self) -> None:
        for variables, text in [
            ({"PMI_FD": "99", "PMI_RANK": "0", "PMI_SIZE": "2"}, "PMI_FD is 99"),
            ({"PMI_PORT": "nonsense", "PMI_ID": "0"}, "PMI_PORT"),
            ({"PMI_SIZE": "2"}, "PMI_SIZE is 2"),
            ({"OMPI_COMM_WORLD_SIZE": "2"}, "OMPI_COMM_WORLD_SIZE is 2"),
            ({"SLURM_STEP_NUM_TASKS": "4"}, "SLURM_STEP_NUM_TASKS is 4"),
        ]:
            result = run(*HELLO, env=os.environ | variables)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(text, result.stderr)
            self.assertEqual(result.stdout, "")


main()
