"""What must hold under every cluster launcher."""
import os
import re
import tempfile
from pathlib import Path
from typing import Callable

from launching import ACTOR, EXCHANGE, HELLO, LOCATE, MPIEXEC, PATIENCE, Case, Result, greetings, located, python, run


class ClusterCase(Case):
    own = [MPIEXEC, "--timeout", str(2 * PATIENCE)]

    def prints(self, result: Result, lines: list[str]) -> None:
        """Open MPI's launcher warns whenever its remote shell has started before it could set that one's group."""
        result.stderr = re.sub(r".*plm:[rs]sh: Warning: setpgid.*\n+", "", result.stderr)
        super().prints(result, lines)

    def behaves_on_one_node(self, start_two: Callable[..., Result]) -> None:
        self.prints(start_two(EXCHANGE), [])
        result = start_two(ACTOR, "init", "child", "fork", "greet", "finalize", "fork", "child", "session", "session")
        self.prints(result, greetings(2) * 3 + greetings(1) * 4)
        result = start_two(ACTOR, "init", "1:abort=42", "barrier")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("errorcode 42", result.stderr)

    def takes_the_job(self, *start: object) -> None:
        self.prints(run(*start, "-host", "node2,node1:2", *LOCATE), located(2, 1, 1))

        texts = ["it's $HOME; `true`, \"a=b\"", "", "-n", "%d *", "--bind-to", "+1"]
        show = python("import os, sys; print([os.environ[name] for name in 'ABC'], os.getcwd(), sys.argv[1:])")
        result = run(*start, "-host", "node1,node2", "-genv", "A", "hidden", "-env", "A", texts[0], "-x", "B=", "-wdir",
                     "/usr", *show, *texts, env=os.environ | {"B": "hidden", "C": texts[0]})
        self.prints(result, [f"{[texts[0], '', texts[0]]} /usr {texts}"] * 2)

        count = python("import os; print('has', len(os.sched_getaffinity(0)))")
        result = run(*start, "-host", "node1", "--tag-output", "--bind-to", "hwthread", *count)
        self.assertRegex(self.succeeds(result), r"0.*has 1\n")
        # With a second rank, srun would give the status of that one if it came to kill it.
        self.assertEqual(run(*start, "-host", "node2", "sh", "-c", "exit 3").returncode, 3)
        self.gives_each_rank_its_options(*start)

    def gives_each_rank_its_options(self, *start: object) -> None:
        result = run(*start, "-host", "node2", "-l", *HELLO, ":", "-host", "node1:2", *HELLO)
        self.prints(result, ["[0] 0 of 3", "[1] 1 of 3 in program 1", "[2] 2 of 3 in program 1"])

        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "ranks").write_text("rank 0=node2 slot=*\nrank 1=node1 slot=0\n")
            result = run(*start, "-rf", "ranks", "--use-hwthread-cpus", "-prepend-pattern", "%r %h ", "sh", "-c",
                         "(sleep 0.1; nproc) &", cwd=folder)
            self.prints(result, [f"0 node2 {len(os.sched_getaffinity(0))}", "1 node1 1"])

        script = ("echo $(hostname) $OMPI_COMM_WORLD_LOCAL_RANK/$MPI_LOCALNRANKS $A$B $(umask) "
                  "$(grep Cpus_allowed_list /proc/self/status | cut -f2); echo warned >&2")
        first, last = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
        for placement, hosts in ("--map-by=node", [1, 2, 1, 2]), ("-rankmap=0,1,1,0", [1, 2, 2, 1]):
            with tempfile.TemporaryDirectory() as folder:
                result = run(*start, "-host", "node1:2,node2:2", placement, "-bind-to", f"user:{last},{first}",
                             "-genvexcl", "A", "-genv", "B", ":", "-umask", "27", "-outfile-pattern", "%r",
                             "-errfile-pattern", "all", "sh", "-c", script, cwd=folder, env=os.environ | {"A": "a"})
                self.prints(result, [])
                self.assertEqual([Path(folder, str(rank)).read_text() for rank in range(4)],
                                 [f"node{host} {rank // 2}/2 : 0027 {[last, first][rank // 2]}\n"
                                  for rank, host in enumerate(hosts)])
                self.assertEqual(Path(folder, "all").read_text().count("warned\n"), 4)
