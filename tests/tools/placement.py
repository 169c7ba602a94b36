"""Where ranks are bound. The peers' answers are what they printed for the imitated host of jobs.py: Open MPI 4.1.4 and
5.0.11 with --do-not-launch and their maps, and Hydra 4.0.2 and 5.0 with HYDRA_TOPO_DEBUG=1."""
import os

from jobs import JobCase, condensed
from launching import MPIEXEC, main, run

HYDRA = {
    "-bind-to core": "0-1 2-3 4-5 6-7 8-9",
    "-bind-to core:2": "0-3 4-7 8-11 12-15 0-3",
    "-bind-to core:3": "0-5 6-11 0-1,12-15 2-7 8-13",
    "-bind-to socket": "0-7 8-15 0-7 8-15 0-7",
    "-bind-to hwthread": "0 1 2 3 4",
    "-bind-to rr": "0 1 2 3 4",
    "-bind-to core -map-by socket": "0-1 8-9 2-3 10-11 4-5",
    "-bind-to core:2 -map-by socket": "0-3 8-11 4-7 12-15 0-3",
    "-bind-to hwthread -map-by core": "0 2 4 6 8",
    "-bind-to socket -map-by core": "0-7 0-7 0-7 0-7 8-15",
    "-bind-to core -map-by core:2": "0-1 4-5 8-9 12-13 2-3",
    "-bind-to core:2 -map-by core": "0-3 2-5 4-7 6-9 8-11",
    "-bind-to core -map-by numa:2": "0-1 8-9 2-3 10-11 4-5",
    "-bind-to user:0+2,1+4,3,5-7": "0,2 1,4 3 5-7",
}
OPEN_MPI_4 = {
    "--map-by socket --bind-to core": "0-1 8-9 2-3 10-11",
    "--map-by socket --bind-to socket": "0-7 8-15 0-7 8-15 0-7 8-15",
    "--map-by socket": "0-7 8-15 0-7 8-15",
    "--map-by core --bind-to socket": "0-7 0-7 0-7 0-7",
    "--map-by core --bind-to hwthread": "0 2 4 6",
    "--map-by socket:PE=2": "0-3 8-11 4-7 12-15",
    "--map-by node:PE=3": "0-5 6-11",
    "--use-hwthread-cpus --map-by socket:PE=3": "0-2 8-10 3-5 11-13",
}
OPEN_MPI_5 = {
    "--map-by package --bind-to core": "0-1 2-3 8-9 10-11",
    "--map-by package --bind-to package": "0-7 0-7 0-7 8-15 8-15 8-15",
    "--map-by package:PE=2": "0-3 4-7 8-11 12-15",
    "--map-by package --rank-by slot --bind-to core": "0-1 8-9 2-3 10-11",
    "--map-by package --rank-by span --bind-to core": "0-1 8-9 2-3 10-11",
    "--map-by socket --rank-by fill --bind-to core": "0-1 2-3 8-9 10-11",
    "--use-hwthread-cpus --map-by package:PE=3": "0-2 3-5 8-10 11-13",
    "--map-by pe-list=6,2,3:ordered": "12-13 4-5 6-7",
    "--map-by ppr:2:socket": "0-7 0-7 8-15 8-15",
    "--bind-to core": "0-1 2-3 4-5 6-7",
}
BOTH_OPEN_MPIS = {
    "--map-by numa --bind-to core": "0-1 4-5 8-9 12-13",
    "--map-by slot:PE=2": "0-3 4-7 8-11 12-15",
    "--map-by ppr:2:socket --bind-to core": "0-1 2-3 8-9 10-11",
    "--map-by ppr:2:socket:PE=2": "0-3 4-7 8-11 12-15",
    "--map-by hwthread": "0 1 2 3",
}
OPEN_MPIS_MANUAL = {
    "--map-by ppr:2:socket --bind-to core --rank-by core": "0-1 2-3 8-9 10-11",
    "--map-by ppr:2:socket --bind-to core --rank-by socket": "0-1 8-9 2-3 10-11",
    "--bind-to cpu-list:ordered --cpu-list 0,2,5": "0-1 4-5 10-11",
    "--map-by core:PE=2": "0-3 4-7",
    "--map-by L3:PE=2,SPAN:Oversub": "0-3 4-7",
    "--map-by PE=2 --bind-to hwt": "0-1 2-3",
    "--cpu-set 2,3,6": "4-7,12-13 4-7,12-13",
}
ALLOWED = "grep Cpus_allowed_list /proc/self/status"


class Placement(JobCase):
    def test_as_the_peers_do(self) -> None:
        for answers in HYDRA, OPEN_MPI_4, OPEN_MPI_5, BOTH_OPEN_MPIS, OPEN_MPIS_MANUAL:
            for options, expected in answers.items():
                with self.subTest(options):
                    self.assertEqual(self.map(f"-n {len(expected.split())} {options}"), expected)

    def test_a_mapping_without_a_count_fills_the_host(self) -> None:
        for options, ranks in [("--map-by core", 8), ("--map-by socket:PE=4", 2), ("--use-hwthread-cpus", 16),
                               ("--map-by ppr:3:numa", 12), ("--map-by :OVERSUBSCRIBE", 1), ("--bind-to core", 1)]:
            self.assertEqual(len(self.map(options).split()), ranks, options)

    def test_a_full_package_is_passed_over(self) -> None:
        self.assertEqual(self.map("-n 4 --cpu-set 0-2,4 --map-by socket --bind-to core"), "0-1 8-9 2-3 4-5")

    def test_threads_that_the_system_numbers_apart(self) -> None:
        apart = "package:1 core:2 pu:2(indexes=0,2,1,3)"
        self.assertEqual(self.map("-n 3 -bind-to hwthread", HWLOC_SYNTHETIC=apart), "0 2 1")
        self.assertEqual(self.map("-n 3 -bind-to rr", HWLOC_SYNTHETIC=apart), "0 1 2")
        self.assertEqual(self.map("-n 2 -bind-to share", HWLOC_SYNTHETIC=apart), "0,2 1,3")

    def test_openmp_gets_shares(self) -> None:
        self.assertEqual(self.map("-n 2", OMP_PROC_BIND="true"), "0-7 8-15")
        self.assertEqual(self.map("-n 3 -x OMP_PLACES=cores"), "0-3 4-9 10-15")
        self.assertEqual(self.map("--map-by ppr:2:socket", OMP_PLACES="cores"), "0-3 4-7 8-11 12-15")
        self.assertEqual(self.map("-n 16", OMP_PLACES="threads"), " ".join(map(str, range(16))))
        self.assertEqual(self.map("-n 2 --cpus-per-rank 1", OMP_PLACES="cores"), "0-1 2-3")
        for options in "-n 2 --bind-to none", "-n 2 -x OMP_PROC_BIND=false", "-n 2 -genvnone", \
                       "-env OMP_PLACES {0} true : -env OMP_PLACES {1}":
            self.assertEqual(self.map(options, OMP_PLACES="cores"), "none none", options)

    def test_the_ranks_really_get_them(self) -> None:
        allowed = sorted(os.sched_getaffinity(0))
        first, last = allowed[0], allowed[-1]
        result = run(MPIEXEC, "-l", "-n", 2, "-bind-to", f"user:{last},{first}", *ALLOWED.split())
        self.prints(result, [f"[0] Cpus_allowed_list:\t{last}", f"[1] Cpus_allowed_list:\t{first}"])
        result = run(MPIEXEC, "-n", len(allowed), "-x", "OMP_PROC_BIND=close", *ALLOWED.split())
        self.prints(result, [f"Cpus_allowed_list:\t{processor}" for processor in allowed])

    def test_rank_files(self) -> None:
        self.write("ranks", "\ufeff# ours\r\nrank 1=+n0 slot=0:0,1\r\n\r\nRank 0 = localhost\tslot = 1:0-2  # three\r\n"
                            "rank 2=localhost slot=1-2\nrank 3=localhost slot=0:3;1:*\nrank 4=localhost slot=1:1:1")
        self.assertEqual(self.map("-rf ranks"), "8-13 0-3 2-5 6-15 11")
        self.assertEqual(self.map("--map-by rankfile:file=ranks -n 3 --use-hwthread-cpus"), "8-10 0-1 1-2")
        self.write("a:b,c", "rank 0=b slot=0\nrank 1=+n0 slot=0\nrank 2=b slot=1\n")
        self.assertEqual(self.map("-host a --map-by rankfile:file=a:b,c:oversubscribe"), "b a b")
        self.assertEqual(self.map("-rf ranks -n 2 --bind-to core"), "8-13 0-3")
        self.refuses("-rf ranks --cpus-per-rank 2", "cannot be counted")
        self.refuses("-rf ranks -n 6", "6 ranks", "places 5")
        for content, text in [("rank 1=a slot=0", "no line for rank 0"), ("", "no line for rank 0"),
                              ("rank 0=a slot=0\nrank 0=a slot=1", "line 2: rank 0 has a place"),
                              ("rank 0=a", "line 1"), ("rank 0=$(a) slot=0", "not a host name"),
                              ("rank 0=+n1 slot=0", "no host +n1"), ("rank 0=localhost slot=2:0", "package 2"),
                              ("rank 0=localhost slot=1:4", "core 4, but there are only 4")]:
            self.write("ranks", content)
            self.refuses("-rf ranks", text)

    def test_what_cannot_be_met_says_what_there_is(self) -> None:
        self.refuses("-n 3 --map-by slot:PE=3", "3 ranks are to have 3 cores each", "room for 2", "8 cores")
        self.refuses("--map-by ppr:2:socket:PE=3", "2 ranks are to have 3 cores each", "one package", "room for 1")
        self.refuses("-n 1 --map-by numa:PE=3", "room for 0")
        self.refuses("-bind-to core:9", "9 cores", "has 8")
        self.refuses("-n 5 --map-by ppr:2:socket", "5 ranks", "2 to a package", "4 slots")
        self.refuses("--cpu-set 8", "core 8", "only 8")
        self.refuses("-bind-to user:16", "processor 16", "0-15")
        self.refuses("-bind-to user:0 --cpu-set 1", "a CPU set cannot")
        self.refuses("-n 3 -bind-to user:0,1", "3 ranks", "places for 2")
        self.refuses("--map-by slot:PE=2 --bind-to socket", "PE=2")
        self.refuses("--bind-to l3cache", "no l3cache", HWLOC_SYNTHETIC="core:512 pu:1")
        self.refuses("-n 3 -gpus-per-proc 1", "3 ranks", "lists 2", CUDA_VISIBLE_DEVICES="5,7")
        self.refuses("-n 2 --stdin 2", "rank 2", "0 to 1")
        for options in ["--map-by dist", "--map-by ppr:0:core", "--map-by ppr:2", "--map-by core:PE=x", "-bind-to gpu",
                        "--map-by core:inherit", "--bind-to core:x", "--rank-by moon", "--cpu-set 3-1",
                        "-bind-to user:", "-membind nexttouch", "--map-by rankfile",
                        "-genv I_MPI_PIN_DOMAIN omp:scatter"]:
            self.refuses(options, "not ")

    def test_more_cpus_per_rank_than_there_are_is_a_warning(self) -> None:
        result = self.line("--cpus-per-rank 9 --display-map true")
        self.assertEqual(condensed(self.succeeds(result)), "0-15")
        self.assertIn("9 cores", result.stderr)

    def test_wrappers_find_their_rank(self) -> None:
        names = ("MPI_LOCALRANKID OMPI_COMM_WORLD_LOCAL_RANK OMPI_COMM_WORLD_NODE_RANK OMPI_COMM_WORLD_RANK PMI_RANK "
                 "MPI_LOCALNRANKS OMPI_COMM_WORLD_LOCAL_SIZE OMPI_COMM_WORLD_SIZE PMI_SIZE CUDA_VISIBLE_DEVICES")
        result = self.line(f"-n 2 -gpus-per-proc 1 sh -c 'echo $(printenv {names})'", OMPI_COMM_WORLD_RANK="9",
                           CUDA_VISIBLE_DEVICES="5,7")
        self.prints(result, ["0 0 0 0 0 2 2 2 2 5", "1 1 1 1 1 2 2 2 2 7"])


main()
