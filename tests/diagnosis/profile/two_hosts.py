"""Profiles and traces on two simulated hosts, under Hydra."""
import os

from launching import MPIEXEC, enter_cluster, main, run
from recording import PLANTED, Checks


class OnTwoHosts(Checks):
    hosts = 2

    def command(self, ranks: int, options: list[str], program: list[str]) -> list[str]:
        return [MPIEXEC, "--via", "mpiexec.hydra", "-host", os.environ["HOSTS"], "--map-by", "node", "-n", str(ranks),
                *options, *program]

    def test_clocks_are_aligned(self) -> None:
        if run("unshare", "--time", "true").returncode != 0:
            self.skipTest("the kernel has no time namespaces")
        ahead = 'exec unshare --time --monotonic "$(hostname | tr -dc 0-9)000" "$@"'
        self.succeeds(run(*self.command(4, ["--trace", "t.json"], ["sh", "-c", ahead, "sh", PLANTED, "ring"]),
                          cwd=self.folder))
        self.assertEqual(len(self.arrows()), 19)
        # The clocks are 1,000 s apart. The error is half a round trip, which a busy machine makes long.
        for start, end in self.arrows():
            self.assertTrue(-0.1e6 < end["ts"] - start["ts"] < 30e6, (start, end))

    def test_hosts_need_no_common_folder(self) -> None:
        hide = 'if [ "$(hostname)" = node2 ]; then mount -t tmpfs other "$0"; fi; exec "$@"'
        (self.folder / "own").mkdir()
        program = ["unshare", "--mount", "sh", "-c", hide, str(self.folder), PLANTED, "counts"]
        self.succeeds(run(*self.command(3, ["--trace", "own/t.json"], program), cwd=self.folder))
        self.assertEqual(len(self.events("flow_in", "own/t.json")), 27)

    def test_a_full_disk_ends_only_the_trace(self) -> None:
        self.succeeds(run("mount", "-t", "tmpfs", "-o", "size=16m", "small", self.folder))
        self.addCleanup(run, "umount", self.folder)
        result = self.launch(2, "flood", "--profile", "--trace", "t.json")
        self.succeeds(result)
        self.assertEqual(result.stderr.count("the job goes on: the disk is too full"), 2, result.stderr)
        self.assertRegex(result.stderr, "200,000 .* MPI_Send at")
        self.assertIn(len(self.events("X")), range(1000, 400000))

    def test_a_quota_that_is_used_up_gets_room_back(self) -> None:
        refuse = [self.need("strace"), "-f", "--seccomp-bpf", "-o", "/dev/null", "-e", "trace=fallocate",
                  "-e", "inject=fallocate:error=EDQUOT:when=6+"]
        result = run(*self.command(2, ["--trace", "t.json"], [*refuse, PLANTED, "flood"]), cwd=self.folder)
        self.succeeds(result)
        self.assertEqual(result.stderr.count("after 16384 events, and the job goes on"), 2, result.stderr)
        self.assertIn(len(self.events("X")), range(10000, 12000))

    def test_tcp_beside_a_device_is_found(self) -> None:
        if not os.path.exists("/sys/class/infiniband"):
            self.assertNotIn("RDMA device", self.launch(2, "nothing", "--profile").stderr)
        pretend = 'mount -t tmpfs devices /sys/class && mkdir -p /sys/class/infiniband/mlx5_0 && exec "$@"'
        program = ["unshare", "--mount", "sh", "-c", pretend, "sh", PLANTED, "nothing"]
        result = run(*self.command(2, ["--profile", "-genv", "MINIMPI_NETWORK", "tcp"], program))
        self.assertIn("Messages went over TCP, although node1 has an RDMA device", result.stderr)


if __name__ == "__main__":
    del Checks
    enter_cluster(2)
    main()
