"""What must hold under every cluster launcher."""
import os
import re
from typing import Callable

from launching import ACTOR, EXCHANGE, LOCATE, MPIEXEC, PATIENCE, Case, Result, greetings, located, python, run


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

        texts = ["it's $HOME; `true`, \"a=b\"", "", "-n", "%d *"]
        show = python("import os, sys; print([os.environ[name] for name in 'ABC'], os.getcwd(), sys.argv[1:])")
        result = run(*start, "-host", "node1,node2", "-genv", "A", "hidden", "-env", "A", texts[0], "-x", "B=", "-wdir",
                     "/usr", *show, *texts, env=os.environ | {"B": "hidden", "C": texts[0]})
        self.prints(result, [f"{[texts[0], '', texts[0]]} /usr {texts}"] * 2)

        count = python("import os; print('has', len(os.sched_getaffinity(0)))")
        result = run(*start, "-host", "node1", "--tag-output", "--bind-to", "hwthread", *count)
        self.assertRegex(self.succeeds(result), r"0.*has 1\n")
        # With a second rank, srun would give the status of that one if it came to kill it.
        self.assertEqual(run(*start, "-host", "node2", "sh", "-c", "exit 3").returncode, 3)
