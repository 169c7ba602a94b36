"""Usage: between_nodes.py NETWORK COUNT. Deadlocks of a job on several hosts end it with one report, under Hydra and
under PMIx, and nothing else does. COUNT random programs run besides."""
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from launching import BUILD, HERE, Case, Result, enter_cluster, main, run  # noqa: E402

enter_cluster(3)
os.environ["MINIMPI_NETWORK"] = sys.argv.pop(1)
COUNT = sys.argv.pop(1)
PROGRAMS = BUILD / "tests/diagnosis"
HYDRA = ["timeout", "60", "mpiexec.hydra"]

DEADLOCKS = {
    ("tag", 3): "rank 1 did send tag 8, which nothing has received",
    ("large_sends", 2): "ranks 0-1 each send before they receive",
    ("collectives", 4): "different collectives: ranks 1-3 called MPI_Bcast",
    ("operations", 6): "different operations",
    ("extra_barrier", 4): "ranks 0,2-3 have already called MPI_Finalize",
    ("lock", 3): "rank 0 holds that lock exclusively",
    ("threads_parked", 2): "ranks 0-1 wait for each other",
    ("session_left", 2): "rank 1 has already finalized",
    ("bsend", 2): "attach at least 1201024 bytes (MPI_ERR_BUFFER)",
}


class BetweenNodes(Case):
    def is_deadlock(self, result: Result, text: str) -> None:
        self.assertNotIn(result.returncode, [0, 124], result.stderr)
        self.assertEqual(result.stderr.count("deadlock:"), 1, result.stderr)
        self.assertIn(text, result.stderr)

    def test_deadlocks(self) -> None:
        with ThreadPoolExecutor(3) as pool:
            results = pool.map(lambda key: run(*HYDRA, "-n", key[1], PROGRAMS / "stuck", key[0]), DEADLOCKS)
        for (key, text), result in zip(DEADLOCKS.items(), results):
            with self.subTest(key):
                self.is_deadlock(result, text)

    def test_a_verdict_leaves_no_doubt(self) -> None:
        """The surveys wake each rank's engine, while the rank looks at its threads."""
        command = [*HYDRA, "-n", 6, PROGRAMS / "stuck", "threads_parked"]
        with ThreadPoolExecutor(6) as pool:
            for result in pool.map(lambda _: run(*command), range(12)):
                self.is_deadlock(result, "ranks 0-5 wait for each other")
                self.assertNotIn("may be no", result.stderr)

    def test_no_false_alarm(self) -> None:
        scenes = ["slow", "stopped", "thread", "relayed_thread", "engine_thread", "full_buffers", "sessions"]
        with ThreadPoolExecutor(4) as pool:
            for result in pool.map(lambda scene: run(*HYDRA, "-n", 2, PROGRAMS / "alive", scene, 2500), scenes):
                self.prints(result, [])

    def test_under_pmix(self) -> None:
        self.is_deadlock(run("timeout", 60, self.need("mpirun.openmpi"), "--allow-run-as-root", "--oversubscribe",
                             "--mca", "plm_rsh_agent", os.environ["AGENT"], "-x", "MINIMPI_NETWORK", "--host",
                             "node1:2,node2:2", "-n", 4, PROGRAMS / "stuck", "threads_parked"), "all 4 ranks")

    if os.environ["MINIMPI_NETWORK"] == "tcp":
        def test_a_tree_of_several_levels(self) -> None:
            """Hydra takes each of these addresses for a node."""
            hosts = ",".join(f"127.0.0.{number}:2" for number in range(1, 21))
            result = run(*HYDRA, "-launcher", "fork", "-hosts", hosts, "-n", 40, PROGRAMS / "stuck", "receives")
            self.is_deadlock(result, "ranks 0-39 wait for each other")

    def test_random_programs(self) -> None:
        self.succeeds(run(sys.executable, "-B", HERE.parent / "diagnosis/random_programs.py", COUNT,
                          env={**os.environ, "LAUNCHER": " ".join(HYDRA)}))


main()
