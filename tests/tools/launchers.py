"""Jobs on simulated hosts under Hydra and Open MPI's launcher, started directly and through mpiexec."""
import os
import re
import sys

from clusters import ClusterCase
from launching import (ACTOR, EXCHANGE, HELLO, HERE, LOCATE, Result, enter_cluster, greetings, located, main, mpiexec,
                       run)

sys.path.insert(0, str(HERE.parent.parent / "tools/man"))
from option_table import read_options  # noqa: E402


class Launchers(ClusterCase):
    def open_mpi(self, *arguments: object) -> Result:
        return run(self.need("mpirun.openmpi"), "--allow-run-as-root", "--oversubscribe", *arguments)

    def test_pmix_on_one_node(self) -> None:
        self.behaves_on_one_node(lambda *arguments: self.open_mpi("-n", 2, *arguments))

    def test_pmix_between_hosts(self) -> None:
        dealt = ["--host", "node1:2,node2:2,node3:1", "--map-by", "node", "-n", 5]
        self.prints(self.open_mpi(*dealt, EXCHANGE), [])
        self.prints(self.open_mpi(*dealt, *LOCATE), located(1, 2, 3, 1, 2))

    def test_pmi_between_hosts(self) -> None:
        dealt = [self.need("mpiexec.hydra"), "-hosts", "node1:2,node2:1", "-n", 5]
        self.prints(run(*dealt, EXCHANGE), [])
        self.prints(run(*dealt, *LOCATE), located(1, 1, 2, 1, 1))

    def test_the_inner_launcher_counts(self) -> None:
        self.prints(self.open_mpi("-n", 1, *self.own, "-n", 3, *HELLO), greetings(3))
        self.prints(self.open_mpi("-n", 1, self.need("mpiexec.hydra"), "-hosts", "head", "-n", 3, *HELLO), greetings(3))
        self.prints(mpiexec("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", 3, *HELLO), greetings(3))

    def test_a_pmix_launcher_that_is_not_there(self) -> None:
        result = run(*HELLO, env=os.environ | {"PMIX_RANK": "0", "PMIX_NAMESPACE": "gone"})
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("the PMIx launcher cannot be reached", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_pmix_is_loaded_only_under_its_launcher(self) -> None:
        self.assertNotIn("libpmix", mpiexec("-x", "LD_DEBUG=files", *HELLO).stderr)
        self.assertIn("libpmix", self.open_mpi("-x", "LD_DEBUG=files", "-n", 1, *HELLO).stderr)

    def test_variables_of_a_spawn_through_pmix(self) -> None:
        result = self.open_mpi("--host", "node1:4,node2:4", "-n", 2, "--map-by", "node", ACTOR, "init",
                               "spawn-with=SPAWNED_A=a\nSPAWNED_B=b", "finalize")
        self.assertCountEqual(self.succeeds(result).splitlines(), ["SPAWNED_A=a", "SPAWNED_B=b"])

    def test_the_table_has_their_options(self) -> None:
        for peer, text in ("4", self.open_mpi("--help", "all").stdout), ("H", run("mpiexec.hydra", "--help").stdout):
            listed = {name.lstrip("-") for start in re.findall(r"^ {0,4}(-\S+)", text, re.MULTILINE)
                      for name in re.split("[|/]", start)}
            known = {name.lstrip("-") for row in read_options() if peer in row.peers for name in row.spellings}
            self.assertGreater(len(listed), 30)
            self.assertEqual(listed - known, set())

    def test_handing_over(self) -> None:
        for launcher in os.environ.get("TEST_LAUNCHERS", "mpiexec.hydra mpirun.openmpi").split():
            with self.subTest(launcher):
                start = [*self.own, "--via", self.need(launcher)]
                self.takes_the_job(*start)
                result = run(*start, "-host", "node1,node2", *HELLO, ":", "-n", 2, *HELLO)
                self.prints(result, ["0 of 3", "1 of 3 in program 1", "2 of 3 in program 1"])
                result = run(*start, "-host", "node1,node2", "--timeout", 0.5, ACTOR, "sleep=600000")
                self.assertNotEqual(result.returncode, 0)


enter_cluster(3)
os.environ |= {"TMPDIR": "/run", "OMPI_MCA_plm_rsh_agent": os.environ["AGENT"],
               "PRTE_MCA_plm_ssh_agent": os.environ["AGENT"]}
main()
