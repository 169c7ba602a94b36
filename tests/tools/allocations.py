"""Which hosts ranks go to: under batch systems, from each launcher's hostfiles, and from files of programs."""
import os

from jobs import JobCase
from launching import main

SLURM = {"SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": "3", "SLURM_JOB_NODELIST": "n[08-09],m",
         "SLURM_TASKS_PER_NODE": "2(x2),1"}


class Layouts(JobCase):
    def batch_systems(self, first: str, second: str) -> list[dict[str, str]]:
        """Each gives two slots on the first host and one on the second."""
        self.write("nodes", f"{first}\n{first}\n{second}\n")
        self.write("pe", f"{first} 2 all.q@{first} UNDEFINED\n{second} 1 all.q@{second} 0,0:0,1\n")
        return [{"SLURM_JOB_NODELIST": f"{first},{second}", "SLURM_TASKS_PER_NODE": "2,1"},
                {"SLURM_NODELIST": f"{first},{second}", "SLURM_JOB_CPUS_PER_NODE": "8,4", "SLURM_CPUS_PER_TASK": "4"},
                {"PBS_NODEFILE": "nodes"}, {"LSB_MCPU_HOSTS": f"{first} 2 {second} 1 "}, {"PE_HOSTFILE": "pe"},
                {"LSB_HOSTS": f"{first} {first} {second}"}, {"LSB_DJOB_HOSTFILE": "nodes"}]

    def test_an_allocation_gives_hosts_and_ranks(self) -> None:
        for variables in self.batch_systems("a", "b"):
            with self.subTest(variables):
                self.assertEqual(self.map("", **variables), "a a b")
                self.assertEqual(self.map("-n 2", **variables), "a a")
                self.assertEqual(self.map("-ppn 1", **variables), "a b")
                self.assertEqual(self.map("--map-by node", **variables), "a b a")
                self.assertEqual(self.map("-host +n1:2", **variables), "b b")
        self.assertEqual(self.map("", **SLURM), "n08 n08 n09 n09 m")

    def test_an_allocation_of_this_host_needs_no_launcher(self) -> None:
        for variables in self.batch_systems(os.uname().nodename.split(".")[0], "localhost"):
            self.prints(self.line("printenv PMI_SIZE", **variables), ["3"] * 3)
        self.prints(self.line("-n 2 echo", SLURMD_NODENAME="n08", **SLURM), [""] * 2)
        self.prints(self.line("-host localhost echo", **SLURM), [""])
        self.prints(self.line("-rmk user echo", **SLURM), [""])
        self.prints(self.line("echo", PMI_SIZE="2", **SLURM), [""])

    def test_slots_that_are_cores(self) -> None:
        self.write("nodes", "localhost\n" * 8 + "b\n" * 8)
        self.assertEqual(self.map("--map-by slot:PE=4", PBS_NODEFILE="nodes"), "localhost localhost b b")

    def test_a_bad_allocation_is_named(self) -> None:
        self.refuses("", "PBS_NODEFILE names gone", PBS_NODEFILE="gone")
        self.refuses("", "SLURM_TASKS_PER_NODE", **SLURM | {"SLURM_TASKS_PER_NODE": "2(x"})
        self.refuses("", "SLURM_JOB_NODELIST", "range", **SLURM | {"SLURM_JOB_NODELIST": "n[3-1]"})

    def test_what_srun_is_told(self) -> None:
        def shown(options: str) -> str:
            return self.succeeds(self.line(f"--show {options} true", **SLURM)).split("--export=ALL ")[1].split(" /")[0]

        self.assertEqual(shown(""), "-n 5")
        self.assertEqual(shown("-n 4"), "--nodes=2 --distribution=block --ntasks-per-node=2 --nodelist n08,n09 -n 4")
        self.assertEqual(shown("-host n09,n08:2"), "--nodes=2 --distribution=arbitrary --nodelist n09,n08,n08 -n 3")
        self.assertEqual(shown("--bind-to l2cache"), "--cpu-bind=none -n 5")

    def test_hostfiles_mean_what_their_launcher_means(self) -> None:
        for content, options, expected in [
            ("a\nb\na\nb\n", "", "a b a b"), ("a:2\nb\n", "-n 7", "a a b a a b a"), ("a\nb\nb\na", "", "a b b a"),
            ("a\na\nb\nb\n", "-ppn 1", "a b"), ("a slots=1\nb slots=1\na slots=1", "", "a a b"),
            ("a slots=0\nb slots=2", "", "b b"), ("a slots=2 max_slots=2\nb slots=2", "-n 6", "a a b b b b"),
            ("a slots=2\nb slots=2", "-host b", "b b"), ("a slots=2\nb slots=2", "-host b:1,a", "b a a"),
            ("a slots=4\nb slots=2", "--map-by node", "a b a b a a"), ("a slots=2\nb\na", "--map-by seq", "a b a"),
            ("a slots=4\nb slots=4", "-n 4 --map-by node --rank-by slot", "a a b b"),
            ("a slots=4\nb slots=4", "-n 6 --map-by socket:span", "a a b b a a"),
            ("a\nb", "--map-by ppr:2:socket --rank-by socket:span", "a a b b a a b b"),
            ("r[1-2]n[9-10]:1", "", "r1n9 r1n10 r2n9 r2n10"),
        ]:
            with self.subTest(content=content, options=options):
                self.write("hosts", content)
                self.assertEqual(self.map(f"-hostfile hosts {options}"), expected)
        self.write("hosts", "a slots=1 max_slots=2\nb max_slots=1\n")
        self.refuses("-f hosts -n 4", "4 ranks", "3 slots")
        self.refuses("-f hosts -host c", "c is none")
        self.refuses("-host localhost -nolocal", "no host has a slot")

    def test_hydra_is_left_to_repeat_its_list(self) -> None:
        self.write("hosts", "someone@a\nb:2 user=other\na\nb:2\n")
        self.assertIn(" -hosts someone@a:1,other@b:2 -n 6 ", self.line("--show -launcher ssh -f hosts true").stdout)
        self.refuses("--via srun -f hosts", "another user")
        self.refuses("--via mpirun.openmpi -f hosts", "cannot use mpirun.openmpi")

    def test_each_program_may_have_hosts(self) -> None:
        self.write("hosts", "a slots=2\nb slots=2\n")
        self.assertEqual(self.map("-H a -n 1 true : -H b,c -n 2"), "a b c")
        self.assertEqual(self.map("-H a:2 true : -H b:2"), "a a b b")
        self.assertEqual(self.map("-H a,b true :"), "a b")
        self.assertEqual(self.map("-f hosts -H a -n 1 true : -n 2"), "a a b")
        self.assertEqual(self.map("-f hosts -n 1 true : -H b"), "a b b")
        self.assertEqual(self.map("-H c true : -f hosts"), "c a a b b")

    def test_files_of_programs(self) -> None:
        self.write("programs", "\ufeff# ours\r\n-genv A 'a b'\r\n\r\n-n 2 -x B=\"$b\" \\\r\n"
                               "  sh -c 'echo 1$A$B$C' :\r\n"
                               "sh -c 'echo 2$A$B$C' : printf %s\\n a\\ #b  # and so on")
        for options in "-env C c -configfile programs", "--app programs -env C c":
            self.prints(self.line(options), ["1a b$bc", "1a b$bc", "2a bc", "a #b"])
        self.refuses("--app programs", "cannot name echo as well")
        for content, text in [("true\n-n x true", 'line 2: -n is "x"'), ("-bindto core", "no program"),
                              ("echo 'a", "line 1: a ' is not closed"), ("--nq 2 true", "line 1: unknown option"),
                              ("--app programs", "already"), ("true : : true", "line 1: no program")]:
            self.write("programs", content)
            self.fails(self.line("--app programs"), 2, text)
        self.write("tuning", "--tune tuning")
        self.refuses("--tune tuning", "leads back to itself")

    def test_a_large_allocation(self) -> None:
        large = SLURM | {"SLURM_JOB_NODELIST": "n[00001-10000]", "SLURM_TASKS_PER_NODE": "100(x10000)"}
        self.assertIn(" -n 1000000 ", self.succeeds(self.line("--show true", **large)))
        self.assertIn(" '(0,10000,1)' ", self.succeeds(self.line("--show --via mpiexec.hydra -rr true", **large)))


main()
