"""Usage: random_programs.py COUNT [FIRST_SEED [JOBS]]. Every deadlock is reported, and no other program is.
$LAUNCHER is the command of another launcher, for several hosts. The programs then pause until a survey is made."""
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
LAUNCHER = os.environ.get("LAUNCHER", "").split()


def judge(seed: int) -> str:
    """Returns what went wrong, if anything."""
    deadlocks = seed % 2 == 1
    command = [*(LAUNCHER or [str(BUILD / "tools/mpiexec"), "--timeout", "60"]), "-n", str(2 + seed // 2 % 4),
               str(BUILD / "tests/diagnosis/random_program"), str(seed)] + ["deadlock"] * deadlocks
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if deadlocks:
        statuses = [1, 9, 255] if LAUNCHER else [1]  # Hydra may give that of a rank that it has killed
        is_right = result.returncode in statuses and result.stderr.count("minimpi: deadlock: all") == 1
    else:
        is_right = result.returncode == 0 and not result.stderr
    return "" if is_right else f"{' '.join(command)} gave {result.returncode}:\n{result.stderr}"


def run_programs(count: int, first: int = 0, jobs: int = 8) -> bool:
    with ThreadPoolExecutor(jobs) as pool:
        failures = [failure for failure in pool.map(judge, range(first, first + count)) if failure]
    print(*failures, f"{count} programs from seed {first}, {len(failures)} judged wrongly", sep="\n")
    return not failures


sys.exit(not run_programs(*map(int, sys.argv[1:])))
