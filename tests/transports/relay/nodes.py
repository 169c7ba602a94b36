"""Usage: cluster N python3 nodes.py ALL_PAIRS OWNER_AWAY INFO TEST

What a user sees of contexts: on the scarce device, or on the stand-in adapter of tests/transports/psm/with-provider.
"""

import json
import os
import re
import subprocess
import sys
import time
import unittest
from pathlib import Path

ALL_PAIRS, OWNER_AWAY, INFO = (sys.argv.pop(1) for _ in range(3))


def run(*command: str, **variables: str) -> "subprocess.CompletedProcess[str]":
    result = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=False)
    print(result.stdout, result.stderr, file=sys.stderr)
    return result


def set_free_contexts(count: int) -> None:
    (Path(os.environ["HFI_SYSFS_PATH"]) / "nfreectxts").write_text(f"{count}\n")


class Nodes(unittest.TestCase):
    def only_message(self, *arguments: str, **variables: str) -> str:
        began = time.monotonic()
        result = run("mpiexec.hydra", *arguments, **variables)
        self.assertLess(time.monotonic() - began, 25)  # sooner than any network gives up
        self.assertNotEqual(result.returncode, 0)
        messages: list[str] = re.findall("minimpi: .*", result.stderr)  # perhaps after half a line of another rank
        self.assertEqual(len(messages), 1)
        return messages[0]

    def owners_of_tenants(self, *arguments: str, **variables: str) -> dict[int, int]:
        result = run("mpiexec.hydra", *arguments, MINIMPI_REPORT="all", **variables)
        self.assertEqual(result.returncode, 0)
        lines = re.findall(r"rank (\d+): reached .* through the context of rank (\d+)", result.stderr)
        return {int(tenant): int(owner) for tenant, owner in lines}

    def refused(self) -> None:
        """The second host's device refuses everyone."""
        second = ["-n", "4", "env", "SCARCE_CONTEXTS=0", ALL_PAIRS]
        message = self.only_message("-ppn", "4", "-n", "4", ALL_PAIRS, ":", *second)
        self.assertRegex(message, "rank 4.*node2.*all 0 contexts of the scarce device are taken")

    def no_relay(self) -> None:
        arguments = ["-ppn", "3", "-n", "4", ALL_PAIRS]
        self.assertIn("cannot relay", self.only_message(*arguments, SCARCE_NO_RELAY="1", MINIMPI_MAX_CONTEXTS="2"))
        self.assertEqual(self.owners_of_tenants(*arguments, SCARCE_NO_RELAY="1"), {})

    def owner_dies(self) -> None:
        """Hydra is told to leave the other ranks running, which it does only if its own child did not die by a signal.
        So a shell stands between it and the owner."""
        owner = ["-n", "1", "sh", "-c", '"$0" dies || exit 1', OWNER_AWAY]
        arguments = ["-disable-auto-cleanup", "-ppn", "3", *owner, ":", "-n", "2", OWNER_AWAY, "dies"]
        result = run("mpiexec.hydra", *arguments, MINIMPI_SHM="off", MINIMPI_MAX_CONTEXTS="1")
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "rank [12]: rank 0 has ended, and this rank had no other way to the network")

    def neighbours(self) -> None:
        """Ranks that are dealt to two processors in turn stay with an owner on their own."""
        first, second = (str(processor) for processor in (2 * sorted(os.sched_getaffinity(0)))[:2])
        bound = ["sh", "-c", f'exec taskset -c $((PMI_RANK % 2 ? {second} : {first})) "$0"', ALL_PAIRS]
        in_turn, in_blocks = {2: 0, 4: 0, 3: 1, 5: 1}, {1: 0, 2: 0, 4: 3, 5: 3}
        for command, expected in (bound, in_turn if first != second else in_blocks), ([ALL_PAIRS], in_blocks):
            owners = self.owners_of_tenants("-ppn", "6", "-n", "7", *command, MINIMPI_MAX_CONTEXTS="2")
            self.assertEqual(owners, expected)

    def none_free(self) -> None:
        set_free_contexts(0)
        for network in "ofi", "auto":
            message = self.only_message("-n", "6", ALL_PAIRS, MINIMPI_NETWORK=network, UCX_NET_DEVICES="absent")
            self.assertRegex(message, "no network context is free on node1: hfi1_0 has 16, .*MINIMPI_MAX_CONTEXTS")

    def sharing(self) -> None:
        """PSM2 shares a context among eight ranks, and only those beyond relay."""
        set_free_contexts(1)
        self.assertEqual(self.owners_of_tenants("-n", "8", ALL_PAIRS), {})
        self.assertEqual(self.owners_of_tenants("-n", "10", ALL_PAIRS), {4: 3, 9: 8})
        folder = Path(os.environ["AGENT"]).parent
        apart = ["sh", "-c", 'exec "$0" >"$1/trace-$PMI_RANK" 2>&1', ALL_PAIRS, str(folder)]  # Hydra would mix lines
        run("mpiexec.hydra", "-n", "10", *apart, PSM2_TRACEMASK="0xffff", PSM2_DEVICES="self,shm,hfi")
        traces = "\n".join(path.read_text(errors="replace") for path in folder.glob("trace-*"))
        places = re.findall(r"lrank=(\d+),ppn=8,.*ask_contexts=1,.*cnt=8", traces)
        self.assertEqual(sorted(places), list("01234567"))

    def driver_refuses(self) -> None:
        """Ranks that are told to open the adapter meet its driver, which refuses though sysfs shows free contexts."""
        refused = ["-n", "2", "env", "PSM2_DEVICES=self,shm,hfi", ALL_PAIRS]
        self.assertEqual(self.owners_of_tenants("-n", "2", ALL_PAIRS, ":", *refused), {2: 0, 3: 1})
        self.assertRegex(self.only_message(*refused), "no rank on node1 has a network context.*psm2 hfi1_0")

    def information(self) -> None:
        set_free_contexts(2)
        facts = json.loads(run(INFO, "--json", "--ranks", "20").stdout)
        self.assertEqual(facts["adapter"], {"name": "hfi1_0", "contexts": 16, "free": 2, "sharing": 8})
        network = facts["networks"]["ofi"]
        self.assertEqual((network["device"], network["contexts"]), ("psm2 hfi1_0", 2))
        self.assertEqual((len(network["plan"]), len(set(network["plan"]))), (20, 16))
        text = run(INFO, "--ranks", "20").stdout
        self.assertRegex(text, "(?s)hfi1_0: 2 of 16 contexts free.*rank 3 relays for rank 4")
        facts = json.loads(run(INFO, "--json", FI_PROVIDER="absent").stdout)
        self.assertRegex(facts["networks"]["ofi"]["problem"], "no provider.*FI_PROVIDER=absent")
        for ranks in "0", "-3", "many", "4x", "99999999999":
            result = run(INFO, "--ranks", ranks)
            self.assertEqual((result.returncode, ranks in result.stderr), (2, True))


unittest.main(argv=[sys.argv[0], "Nodes." + sys.argv[1]])
