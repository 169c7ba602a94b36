"""Jobs run with no flags in confined places, as root and not, and a limit that stops one is named with its value."""
import os
import shutil
import tempfile
from pathlib import Path

from launching import ACTOR, BUILD, MPIEXEC, Case, Result, greetings, main, run

# Large messages and a shared window are what other libraries need /dev/shm for.
STEPS = ["init", "share", "greet", "finalize"]
SANITIZED = os.environ["SANITIZED"] == "true"
UNUSED_USER = 1_000_000 + os.getpid() if os.geteuid() == 0 else 0  # ulimit -u counts all of a user's processes

PLACES = {
    "a small /dev/shm": "mount -t tmpfs -o size=1m none /dev/shm",
    "an empty /dev": "mount -t tmpfs -o ro,size=4k none /dev",
    "a read-only /tmp": "mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp",
    "no /sys and no /etc": "mount -t tmpfs none /sys && mount -t tmpfs none /etc",
    "a host name that does not resolve": "hostname no.such.invalid",
    "one core": f"said=$(taskset -pc {min(os.sched_getaffinity(0))} $$) && test $(nproc) = 1",
}
if not SANITIZED:  # the sanitizers read /proc themselves
    PLACES["no /proc"] = "mount -t tmpfs none /proc"


class Containers(Case):
    def setUp(self) -> None:
        """Another user may not be able to read the build, so the programs are copied."""
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.folder.chmod(0o755)
        for path in MPIEXEC, ACTOR, str(BUILD / "lib/libmpi_abi.so.1"):
            shutil.copy(path, self.folder)

    def confined(self, preparation: str, user: int, *command: object) -> Result:
        """Runs in namespaces of its own, with no network interface that is up and almost no variables."""
        unshare = ["unshare", "--mount", "--net", "--uts", "--ipc", "--pid", "--fork", "--mount-proc"]
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"] if user else []
        if os.geteuid() != 0:
            unshare.append("--map-root-user")
        variables = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": str(self.folder)}
        result = run(*unshare, "sh", "-c", f'{preparation} && exec "$@"', "sh", *become, *command, env=variables,
                     cwd=self.folder)
        if result.stderr.startswith("unshare:"):
            self.skipTest("this user may not create namespaces")
        return result

    def test_confined_places(self) -> None:
        together = " && ".join(PLACES[name] for name in PLACES if name != "no /proc")
        for name, preparation in [*PLACES.items(), ("all together", together)]:
            for user in {0, UNUSED_USER}:
                with self.subTest(name, user=user):
                    self.prints(self.confined(preparation, user, "./mpiexec", "-n", 3, "./actor", *STEPS), greetings(3))

    def test_256_ranks_with_1024_descriptors(self) -> None:
        """Only for users other than root do descriptors on their way to another process count."""
        result = self.confined("ulimit -n 1024", UNUSED_USER, "./mpiexec", "-n", 256, "./actor", "init", "greet",
                               "finalize")
        self.prints(result, greetings(256))

    def check_limit(self, option: str, values: list[int], *, ranks_only: bool, user: int = 0) -> None:
        """The values rise from one that stops the job to one that does not."""
        worked = []
        for value in values:
            limit = ["bash", "-c", f'ulimit -{option} {value} && exec "$@"', "bash"]
            launcher = ["./mpiexec", "-n", "2"]
            result = self.confined("true", user, *(launcher + limit if ranks_only else limit + launcher), "./actor",
                                   "init", "greet", "finalize")
            worked.append(result.returncode == 0)
            if result.returncode != 0 and "error while loading shared libraries" not in result.stderr:
                with self.subTest(f"ulimit -{option} {value}", ranks_only=ranks_only):
                    self.assertIn(f"ulimit -{option} is {value}", result.stderr)
                    self.assertLess(result.returncode, 124, result.stderr)
        self.assertEqual((worked[0], worked[-1]), (False, True))

    def test_limits_are_named(self) -> None:
        self.check_limit("n", [16, 64], ranks_only=False)
        self.check_limit("f", [1, 1000, 100000], ranks_only=True)
        if SANITIZED:  # they need descriptors, threads and address space of their own
            return
        self.check_limit("n", list(range(4, 20)), ranks_only=True)
        for ranks_only in False, True:
            self.check_limit("v", [*range(5000, 30000, 2500), 200000], ranks_only=ranks_only)
            self.check_limit("d", [1000, 4000, 8000, 12000, 50000], ranks_only=ranks_only)
        if UNUSED_USER:
            self.check_limit("u", list(range(1, 9)), ranks_only=False, user=UNUSED_USER)


main()
