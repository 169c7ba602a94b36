"""The launchers that the tests of this folder run."""
import os
import subprocess
import time
from pathlib import Path

from clusters import ClusterCase
from launching import PATIENCE, run

PEERS = Path(os.environ.get("PEERS", Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "minimpi-peers"))
HYDRAS = ["mpiexec.hydra", os.environ.get("HYDRA5", str(PEERS / "mpich/bin/mpiexec.hydra"))]
HOME = Path("/run/slurm")  # /run is private to the simulated hosts
NODES = ["node1", "node2"]
SRUN = ["srun", "--overcommit", "--quiet"]  # or it says so when it has to wait for the last job's nodes
CONFIGURATION = f"""
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket={HOME}/munge.socket
StateSaveLocation={HOME}/state
SlurmdSpoolDir={HOME}/%n
SlurmctldPidFile={HOME}/head.pid
SlurmdPidFile={HOME}/%n.pid
TmpFS={HOME}/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/linear
SlurmdParameters=config_overrides
NodeName=node[1-2] CPUs={os.cpu_count()}
PartitionName=all Nodes=ALL Default=YES
"""


class SlurmCase(ClusterCase):
    """Has a Slurm on the first two hosts, whose daemons run from a private directory."""

    @classmethod
    def start_daemon(cls, *command: object) -> None:
        with open(HOME / "log", "ab") as log:
            daemon = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        cls.addClassCleanup(daemon.wait)
        cls.addClassCleanup(daemon.kill)

    @classmethod
    def wait_for(cls, output: str, *command: object) -> None:
        deadline = time.monotonic() + PATIENCE
        while output not in run(*command).stdout:
            assert time.monotonic() < deadline, (HOME / "log").read_text(encoding="utf-8")
            time.sleep(0.05)

    @classmethod
    def setUpClass(cls) -> None:
        for program in ("munged", "slurmctld", "slurmd", "srun"):
            cls().need(program)
        (HOME / "state").mkdir(parents=True)
        (HOME / "slurm.conf").write_text(CONFIGURATION)
        (HOME / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (HOME / "key").touch(0o600)
        (HOME / "key").write_bytes(os.urandom(128))
        os.environ["SLURM_CONF"] = str(HOME / "slurm.conf")
        os.chmod("/run", 0o755)
        cls.start_daemon("munged", "--foreground", f"--key-file={HOME}/key", f"--socket={HOME}/munge.socket",
                         f"--pid-file={HOME}/munge.pid", f"--seed-file={HOME}/seed")
        cls.wait_for("MUNGE", "munge", "--no-input", f"--socket={HOME}/munge.socket")
        cls.start_daemon("slurmctld", "-D")
        for node in NODES:
            (HOME / node).mkdir()
            cls.start_daemon(os.environ["AGENT"], node, "exec slurmd -D")
        cls.wait_for("2 idle\n", "sinfo", "--noheader", "--format=%D %t")
