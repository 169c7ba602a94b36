"""Spawning and names under Hydra and Open MPI's launcher, on simulated hosts."""
import os
import tempfile

from clusters import ClusterCase
from launching import BUILD, Result, enter_cluster, main, run

RELATIVE = BUILD / "tests/dynamic/spawn/relative"
LOCATE = [RELATIVE, *"init spawn init print host disconnect finalize end disconnect finalize".split()]


class Launchers(ClusterCase):
    def open_mpi(self, *arguments: object) -> Result:
        return run(self.need("mpirun.openmpi"), "--allow-run-as-root", "--bind-to", "none", *arguments)

    def test_hydra_leaves_children_on_the_roots_node(self) -> None:
        self.prints(run(self.need("mpiexec.hydra"), "-hosts", "node2,node1", "-n", 2, *LOCATE), ["node2", "node2"])

    def test_pmix_places_children(self) -> None:
        hosts = ["--host", f"node1:1,node2:{os.cpu_count()}", "-n", 1]
        self.assertIn("node2", self.succeeds(self.open_mpi(*hosts, *LOCATE)))
        self.prints(self.open_mpi(*hosts, "-x", "SPAWN_HOST=node2", *LOCATE), ["node2", "node2"])
        self.prints(self.open_mpi(*hosts, BUILD / "tests/dynamic/spawn/generations"), [])

    def test_pmix_on_one_node_does_not_end_the_parents_of_a_failed_child(self) -> None:
        steps = "init spawn init release crash end release notice disconnect print fine finalize".split()
        self.assertEqual(self.succeeds(self.open_mpi("-n", 1, RELATIVE, *steps)), "fine\n")

    def test_pmix_carries_names_between_directories(self) -> None:
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            one, other = (["-n", 1, "env", f"MINIMPI_NAME_DIR={directory}", BUILD / "tests/dynamic/spawn/names"]
                          for directory in (first, second))
            self.prints(self.open_mpi("--host", "node1,node2", *one, ":", *other), [])


enter_cluster(2)
os.environ |= {"TMPDIR": "/run", "OMPI_MCA_plm_rsh_agent": os.environ["AGENT"]}
main()
