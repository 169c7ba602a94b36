"""The library's PMI-1 client under MPICH's launcher."""
from launching import ACTOR, EXCHANGE, HELLO, Case, Result, greetings, main, mpiexec, run

ROUTES: list[list[str]] = [[], ["-pmi-port"]]


class Hydra(Case):
    def command(self) -> list[str]:
        """Hydra listens on every interface, so it gets a network that has only loopback."""
        isolated = ["unshare", "--map-root-user", "--net", "sh", "-c",
                    'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"]
        if run(*isolated, "true").returncode != 0:
            self.skipTest("this user may not create namespaces")
        return [*isolated, self.need("mpiexec.hydra"), "-localhost", "127.0.0.1"]

    def hydra(self, *arguments: object) -> Result:
        return run(*self.command(), *arguments)

    def test_jobs(self) -> None:
        for route in ROUTES:
            self.prints(self.hydra(*route, "-n", 3, *HELLO), greetings(3))
            self.prints(self.hydra(*route, "-n", 3, EXCHANGE), [])

    def test_a_child_is_a_job_of_one(self) -> None:
        for route in ROUTES:
            result = self.hydra(*route, "-n", 2, ACTOR, "init", "child", "fork", "greet", "finalize", "fork", "child")
            self.prints(result, greetings(2) + greetings(1) * 4)

    def test_sessions(self) -> None:
        self.prints(self.hydra("-n", 2, ACTOR, "session", "session"), greetings(2) * 2)

    def test_abort(self) -> None:
        self.assertEqual(self.hydra("-n", 2, ACTOR, "init", "1:abort=42", "barrier").returncode, 42)

    def test_the_inner_launcher_counts(self) -> None:
        self.prints(mpiexec(*self.command(), "-n", 2, *HELLO), greetings(2))


main()
