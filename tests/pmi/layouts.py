"""The nodes that the library finds are the hosts that the ranks run on, however the launcher describes them."""
import os
import socket
import subprocess
from pathlib import Path

from launching import BUILD, LOCATE, PATIENCE, Result, enter_cluster, located, main, run
from starters import HYDRAS, SRUN, SlurmCase

PLACEMENT = BUILD / "tests/pmi/placement"


class Layouts(SlurmCase):
    def finds_the_hosts(self, result: Result, size: int) -> None:
        lines = sorted((line.split() for line in self.succeeds(result).splitlines()), key=lambda words: int(words[0]))
        hosts = [words[1] for words in lines]
        for rank, host in enumerate(hosts):
            self.assertEqual(lines[rank], [str(rank), host, str(hosts.index(host)), str(hosts.count(host))])
        self.assertEqual(len(lines), size)

    def test_split_type_under_hydra(self) -> None:
        layouts = {"node1:3,node2:1": (1, 1, 1, 2), "node1,node2": (1, 2, 1, 2, 1),
                   "node1:2,node2,node3": (1, 1, 2, 3, 1, 1, 2)}
        for hydra in map(self.need, HYDRAS):
            for hosts, expected in layouts.items():
                with self.subTest(hydra=hydra, hosts=hosts):
                    self.prints(run(hydra, "-hosts", hosts, "-n", len(expected), *LOCATE), located(*expected))

    def test_more_layouts_under_hydra(self) -> None:
        for hydra in map(self.need, HYDRAS):
            for hosts in ("node3,node1,node2", "node1:2,node2:2,node3", "node1,node2:3,node3:2", "node2:4,node1"):
                for size in (2, 6, 13):
                    with self.subTest(hydra=hydra, hosts=hosts, size=size):
                        self.finds_the_hosts(run(hydra, "-hosts", hosts, "-n", size, PLACEMENT), size)

    def test_slurm(self) -> None:
        start = [*SRUN, "--mpi=pmi2", "-N2"]
        for distribution in ("block", "cyclic", "plane=2"):
            self.finds_the_hosts(run(*start, "-n7", "-m", distribution, PLACEMENT), 7)
        hosts = Path("/run/arbitrary")
        hosts.write_text("node2\nnode1\nnode1\nnode2\nnode1\n", encoding="utf-8")
        result = run(*start, "-n5", "-m", "arbitrary", *LOCATE, env=os.environ | {"SLURM_HOSTFILE": str(hosts)})
        self.prints(result, located(2, 1, 1, 2, 1))

    def test_slurm_with_a_long_mapping(self) -> None:
        """Each round takes 8 bytes."""
        self.finds_the_hosts(run(*SRUN, "--mpi=pmi2", "-N2", "-n520", "-m", "cyclic", PLACEMENT), 520)

    def serve(self, answer: str, hosts: list[int]) -> Result:
        """Is the launcher of ranks on these hosts, and gives this answer when asked for the mapping."""
        fixed = {"init": "response_to_init", "get_maxes": "maxes vallen_max=64", "get_appnum": "appnum appnum=0",
                 "get_universe_size": "universe_size size=1", "get_my_kvsname": "my_kvsname kvsname=job",
                 "put": "put_result", "finalize": "finalize_ack"}
        store = {"PMI_process_mapping": answer}
        ranks, lines = [], []
        for rank, host in enumerate(hosts):
            ours, theirs = socket.socketpair()
            ours.settimeout(PATIENCE)
            variables = {"PMI_FD": str(theirs.fileno()), "PMI_RANK": str(rank), "PMI_SIZE": str(len(hosts))}
            with ours, theirs:
                ranks.append(subprocess.Popen([os.environ["AGENT"], f"node{host}", PLACEMENT], text=True,
                                              env=os.environ | variables, pass_fds=[theirs.fileno()],
                                              stdout=subprocess.PIPE))
                lines.append(self.enterContext(ours.makefile("rw", buffering=1)))
        while lines:  # each rank is served until it is in the barrier or has ended
            waiting = []
            for line in lines:
                while request := dict(field.split("=") for field in line.readline().split()):
                    if request["cmd"] == "barrier_in":
                        waiting.append(line)
                        break
                    if request["cmd"] == "put":
                        store[request["key"]] = "value=" + request["value"]
                    reply = fixed.get(request["cmd"]) or "get_result " + store[request["key"]]
                    print("cmd=" + reply, file=line, flush=True)
            lines = waiting
            for line in lines:
                print("cmd=barrier_out", file=line, flush=True)
        output = "".join(process.communicate(timeout=PATIENCE)[0] for process in ranks)
        return subprocess.CompletedProcess(answer[:80], max(abs(process.returncode) for process in ranks), output, "")

    def test_no_usable_mapping(self) -> None:
        for answer in ("rc=1", "rc=-1 msg=key_not_found value=unknown", "rc=0 value=", "rc=0 value=(vector,(0,2,1),(0"):
            with self.subTest(answer):
                self.finds_the_hosts(self.serve(answer, [2, 1, 1, 3, 2, 1, 3, 3, 2]), 9)

    def test_a_mapping_of_megabytes(self) -> None:
        self.finds_the_hosts(self.serve("rc=0 value=(vector" + ",(0,2,1)" * 300000 + ")", [1, 2, 1]), 3)


enter_cluster(3)
main()
