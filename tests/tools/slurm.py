"""Jobs under a Slurm of two simulated hosts."""
import sys
from pathlib import Path

from launching import BUILD, EXCHANGE, HELLO, HERE, LOCATE, enter_cluster, located, main, run

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "pmi"))
from starters import NODES, SRUN, SlurmCase  # noqa: E402


class Slurm(SlurmCase):
    def test_one_node(self) -> None:
        for interface in ("--mpi=pmix", "--mpi=pmi2"):
            with self.subTest(interface):
                start = [*SRUN, interface, "-N1", "-n2"]
                self.behaves_on_one_node(lambda *arguments: run(*start, *arguments))

    def test_two_nodes(self) -> None:
        for interface in ("--mpi=pmix", "--mpi=pmi2"):
            with self.subTest(interface):
                dealt = [*SRUN, interface, "-N2", "-n3", "--distribution=cyclic"]
                self.prints(run(*dealt, EXCHANGE), [])
                self.prints(run(*dealt, *LOCATE), located(1, 2, 1))

    def test_programs_of_other_libraries(self) -> None:
        for library, interface in ("mpich", "--mpi=pmi2"), ("openmpi", "--mpi=pmix"):
            result = run(HERE.parent / "fronts/foreign", library, "comm/groups.c", "--", *SRUN, interface, "-N2", "-n3",
                         BUILD / "tools/minimpi-run", "PROGRAM")
            if result.returncode == 77 or not (BUILD / "fronts/redirect.so").exists():
                self.skipTest(f"it needs the fronts, and Debian's lib{library}-dev")
            self.succeeds(result)

    def test_no_interface_is_an_error(self) -> None:
        result = run("srun", "--mpi=none", "-N2", *HELLO)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("srun --mpi=pmi2", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_mpiexec_in_an_allocation(self) -> None:
        start = ["salloc", "--quiet", "-N2", "--overcommit", *self.own]
        self.prints(run("salloc", "--quiet", "-N2", "--ntasks-per-node=1", *self.own, *LOCATE), located(1, 2))
        self.prints(run("salloc", "--quiet", "-N1", "-n2", *self.own, *LOCATE), located(1, 1))
        self.prints(run("salloc", "--quiet", "-N2", "--ntasks-per-node=2", *self.own, "-n", 3, *LOCATE),
                    located(1, 1, 2))
        self.prints(run(*start, "-n", 3, "--map-by", "node", *LOCATE), located(1, 2, 1))
        self.prints(run(*start, "-ppn", 2, *LOCATE), located(1, 1, 2, 2))
        self.prints(run(*start, "-host", "node1:2,node2:2", *LOCATE), located(1, 1, 2, 2))
        self.prints(run(*start, "--via", "srun", "-host", "node1:2,node2", *LOCATE), located(1, 1, 2))
        self.takes_the_job("env", "SLURM_MPI_TYPE=pmix", *start)


enter_cluster(len(NODES))
main()
