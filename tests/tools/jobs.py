"""What the tests of mpiexec's options share: a folder of their own, in which launchers are stand-ins that are only
shown, and an imitated host."""
import os
import re
import shlex
import tempfile
from pathlib import Path

from launching import MPIEXEC, Case, Result, run

# Processors 0 to 15: two packages, each of two NUMA nodes, each of two cores, each of two hardware threads.
TOPOLOGY = "package:2 numa:2 l3:1 l2:2 l1:1 core:1 pu:2"
DRY = "--display-map --do-not-launch true"


def condensed(text: str) -> str:
    """Turns the lines of a map into the ranks' processors, or their hosts if those are elsewhere: "0-1 2-3 none"."""
    text = re.sub(r"rank \d+ \(\w+\) on \S+: processors? (\S+) .*\n", r"\1 ", text)
    text = re.sub(r"rank \d+ \(\w+\) on \S+: not bound\n", "none ", text)
    return re.sub(r"rank \d+ \(\w+\) on (\S+)\n", r"\1 ", text).strip()


class JobCase(Case):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.environment = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        self.environment |= {"PATH": f"{self.folder}/bin:/usr/bin:/bin", "HWLOC_SYNTHETIC": TOPOLOGY,
                             "HWLOC_PLUGINS_PATH": ""}
        for name in "srun", "prterun", "mpiexec.hydra", "mpirun.openmpi":
            self.script(f"bin/{name}", "exit 99")

    def write(self, name: str, content: str | bytes) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def script(self, name: str, commands: str) -> None:
        self.write(name, f"#!/bin/sh\n{commands}\n")
        (self.folder / name).chmod(0o755)

    def line(self, command: str, **variables: str) -> Result:
        return run(MPIEXEC, *shlex.split(command), env=self.environment | variables, cwd=self.folder, input="typed\n")

    def map(self, options: str, **variables: str) -> str:
        return condensed(self.succeeds(self.line(f"{options} {DRY}", **variables)))

    def refuses(self, options: str, *texts: str, **variables: str) -> None:
        """With one line, and before any rank starts."""
        result = self.line(f"{options} echo started", **variables)
        for text in texts:
            self.fails(result, 2, text)
        self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1))
