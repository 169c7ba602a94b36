"""A rank that has finished with MPI may leave by _exit or exec, under every launcher."""
import os

from launching import BUILD, MPIEXEC, enter_cluster, main, run
from starters import HYDRAS, SRUN, SlurmCase

LEAVER = BUILD / "tests/pmi/leaver"
STAYED = ["0 stayed", "2 stayed"]
DESERTED = ["-n", 3, LEAVER, "session", "open", "_exit", "linger"]  # a rank leaves with a session open


class Leaving(SlurmCase):
    def leaves_one_node(self, *start: object) -> None:
        for steps in ("world exec", "session _exit", "world session session _exit"):
            with self.subTest(start=start, steps=steps):
                self.prints(run(*start, "-n", 3, LEAVER, *steps.split()), STAYED)
        self.assertNotEqual(run(*start, "-n", 3, LEAVER, "session", "abort").returncode, 0)

    def leaves_two_nodes(self, *start: object) -> None:
        self.prints(run(*start, "-n", 3, LEAVER, "world", "_exit"), STAYED)
        self.prints(run(*start, "-n", 3, LEAVER, "world", "session", "session"), [])

    def test_mpiexec(self) -> None:
        self.leaves_one_node(MPIEXEC, "-host", "head:3")
        self.assertNotEqual(run(MPIEXEC, "-host", "head:3", *DESERTED).returncode, 0)

    def test_hydra(self) -> None:
        for hydra in map(self.need, HYDRAS):
            self.leaves_one_node(hydra, "-hosts", "head")
            self.leaves_two_nodes(hydra)
        self.leaves_one_node(HYDRAS[0], "-hosts", "head", "-pmi-port")
        # Hydra kills the others, but its status is 0 in some runs, whatever the MPI library does.
        self.assertNotIn("outlived", run(HYDRAS[0], "-hosts", "head", *DESERTED).stdout)

    def test_open_mpi(self) -> None:
        start = [self.need("mpirun.openmpi"), "--allow-run-as-root", "--oversubscribe"]
        spread = [*start, "--host", "node1:2,node2:1"]
        self.leaves_one_node(*start)
        self.leaves_two_nodes(*spread)
        self.prints(run(*spread, "-n", 3, LEAVER, "world", "miscount", "session"), [])

    def test_pmix_leaves_the_environment_to_the_program(self) -> None:
        self.prints(run(*SRUN, "--mpi=pmix", "-N1", "-n2", BUILD / "tests/pmi/variables"), [])

    def test_slurm(self) -> None:
        for interface in ("--mpi=pmix", "--mpi=pmi2"):
            self.leaves_one_node(*SRUN, interface, "-N1")
            self.leaves_two_nodes(*SRUN, interface, "-N2")


enter_cluster(2)
os.environ |= {"TMPDIR": "/run", "OMPI_MCA_plm_rsh_agent": os.environ["AGENT"]}
main()
