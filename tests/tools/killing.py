"""Ranks are killed at random moments: the job ends and names the rank, and no process and no file is left.

$KILLS says how many times, and $SEED chooses the moments.
"""
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from launching import ACTOR, MPIEXEC, PATIENCE, Case, is_alive, main, read_until

KILLS = int(os.environ.get("KILLS", 40))
WRITABLE = ["/tmp", "/dev/shm", "/run", "/var/tmp"]

# Each rank is a shell that says who it is, and then becomes the program or starts it.
DIRECT = 'echo $PMI_RANK $$; exec "$@"'
WRAPPED = f"sh -c '{DIRECT}' sh \"$@\"; exit $?"


def enter_namespaces() -> None:
    """There every process and every new file is the job's. A folder that holds the tests stays as it is."""
    if os.getpid() == 1:
        return
    unshare = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    unshare += [] if os.geteuid() == 0 else ["--map-root-user"]
    if subprocess.run([*unshare, "true"], check=False).returncode != 0:
        sys.exit(77)
    mounts = "".join(f"mount --no-mtab -t tmpfs none {folder} && " for folder in watched_folders())
    os.execvp("unshare", [*unshare, "sh", "-c", mounts + 'exec "$@"', "sh", sys.executable, "-B", *sys.argv])


def watched_folders() -> list[Path]:
    needed = [Path(path).resolve() for path in (MPIEXEC, __file__, sys.executable)]
    return [folder for folder in map(Path, WRITABLE)
            if folder.is_dir() and not any(folder in path.parents for path in needed)]


def other_processes() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1" and is_alive(int(name))]


class Killing(Case):
    def kill_once(self, chance: random.Random) -> float:
        """Returns how long the job outlived its rank."""
        size, script = chance.randint(2, 5), chance.choice([DIRECT, WRAPPED])
        command = [MPIEXEC, "-n", str(size), "sh", "-c", script, "sh", ACTOR, "init", "churn"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=watched_folders()[0]) as job:
            self.addCleanup(job.kill)
            assert job.stdout
            rank, process = [read_until(job.stdout.fileno(), b"\n") for _ in range(chance.randint(1, size))][-1].split()
            time.sleep(10 ** chance.uniform(-4.5, -1.3))  # as often during start-up as after it
            os.kill(int(process), signal.SIGKILL)
            killed_at = time.monotonic()
            errors = job.communicate(timeout=PATIENCE)[1].decode()
        delay = time.monotonic() - killed_at
        self.assertRegex(errors.splitlines()[-1], f"^mpiexec: rank {int(rank)} ", errors)
        self.assertNotEqual(job.returncode, 0)
        self.assertEqual(other_processes(), [])
        self.assertEqual([path for folder in watched_folders() for path in folder.iterdir()], [])
        return delay

    def test_random_moments(self) -> None:
        chance = random.Random(int(os.environ.get("SEED", 1)))
        delays = sorted(self.kill_once(chance) for _ in range(KILLS))
        print(f"{KILLS} kills: the job ended after {delays[KILLS // 2]:.3f} s, and {delays[-1]:.3f} s at most")


enter_namespaces()
main()
