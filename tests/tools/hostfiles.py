"""How mpiexec reads hosts, and chooses and instructs a cluster launcher. No launcher runs here."""
import os
import shlex
import tempfile
from pathlib import Path

from launching import HELLO, MPIEXEC, Case, Result, greetings, main, run

TRUE = "/bin/true"


class Hostfiles(Case):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {"PATH": folder.name}

    def install(self, *names: str) -> None:
        for name in names:
            (self.folder / name).write_text("#!/bin/sh\nexit 99\n")
            (self.folder / name).chmod(0o755)

    def mpiexec(self, *arguments: object) -> Result:
        return run(MPIEXEC, *arguments, env=self.environment)

    def shown(self, *arguments: object) -> list[str]:
        return shlex.split(self.succeeds(self.mpiexec("--show", *arguments)))

    def placement(self, *arguments: object) -> str:
        self.install("mpiexec.hydra")
        words = self.shown(*arguments, TRUE)
        return f"{words[words.index('-n') + 1]} on {words[words.index('-hosts') + 1]}"

    def hostfile(self, content: bytes) -> Path:
        (self.folder / "hosts").write_bytes(content)
        return self.folder / "hosts"

    def test_slots_fill_in_order(self) -> None:
        self.assertEqual(self.placement("-host", "a:2,b"), "3 on a:2,b:1")
        self.assertEqual(self.placement("-host", "a,b,A", "-H", "10.0.0.1:3"), "6 on a:2,b:1,10.0.0.1:3")
        self.assertEqual(self.placement("-host", "a:2,b:2,c", "-n", 3), "3 on a:2,b:1")
        self.assertEqual(self.placement("-host", "a:2,b", "-n", 7), "7 on a:5,b:2")
        self.assertEqual(self.placement("-ppn", 3, "-hosts", "a,b:8"), "6 on a:3,b:3")

    def test_files_as_people_save_them(self) -> None:
        texts = ["a:2\nb\n", "a slots=2\nb slots=1", "a\na\nb\n", "# ours\n\n  a\tSlots = 2  # café\nb\n\n",
                 "a 2\r\nb 1\r\n", "a:2\rb\r", "a,2\nb,1\n", '"a";"2"\n"b";\n', "a:2, b\n", "a\u00a0cpu=2\nb\n",
                 "a slots=2 max_slots=8\nb max-slots=1\n", "a 2 all.q@a UNDEFINED\nb 1 all.q@b <NULL>\n"]
        for text in texts:
            for mark in ("", "\ufeff"):
                with self.subTest(text=text, mark=mark):
                    self.assertEqual(self.placement("-hostfile", self.hostfile((mark + text).encode())), "3 on a:2,b:1")

    def test_utf_16_is_named(self) -> None:
        for encoding in ("utf-16-le", "utf-16-be"):
            for text in ("a:2\r\nb\r\n", "\ufeffa"):
                self.fails(self.mpiexec("-hostfile", self.hostfile(text.encode(encoding)), TRUE), 2, "UTF-16")

    def test_a_bad_file_names_the_line(self) -> None:
        for content, text in [
            (b"a\r\nb slots=x\r\n", 'line 2: the count of slots is "x"'),
            (b"a:0", '"0"'), (b"a:-1", '"-1"'), (b"a:", "count of slots"), (b"a:two", '"two"'),
            (b"a 2 3", '"3" is not a host'), (b"a port=22", "port="), (b"My cluster\na", '"cluster" follows a host'),
            (b"host,slots\na,2", "line 1"), (b"node[1-]", "range"), (b"a\n$(b)", "not a host name"),
            (b"-oOption", "not a host name"), (b"# none\n", "names no host"), (b"a\0b", "not text"),
        ]:
            with self.subTest(content):
                self.fails(self.mpiexec("-hostfile", self.hostfile(content), TRUE), 2, text)
        self.fails(self.mpiexec("-hostfile", self.folder / "absent", TRUE), 2, "No such file")
        self.fails(self.mpiexec("-hostfile", self.folder, TRUE), 2, "Is a directory")
        self.fails(self.mpiexec("-host", "", TRUE), 2, "names no host")

    def test_this_machine_needs_no_launcher(self) -> None:
        self.environment = dict(os.environ) | self.environment | {"SLURM_JOB_ID": "1", "SLURM_JOB_NUM_NODES": "2"}
        self.prints(self.mpiexec("-host", f"localhost:2,{os.uname().nodename}", *HELLO), greetings(3))
        self.environment["SLURM_STEP_NUM_TASKS"] = "2"
        self.prints(self.mpiexec("-n", 2, *HELLO), greetings(2))

    def test_no_launcher_but_itself(self) -> None:
        for name in ("srun", "prterun", "mpiexec.hydra", "mpirun.openmpi"):
            (self.folder / name).symlink_to(MPIEXEC)
        self.fails(self.mpiexec("-host", "a,b", TRUE), 127, "Install Hydra")

    def test_a_wrapper_that_leads_back(self) -> None:
        self.install("mpiexec.hydra")
        (self.folder / "mpiexec.hydra").write_text(f'#!/bin/sh\nexec {shlex.quote(MPIEXEC)} "$@"\n')
        self.fails(self.mpiexec("-host", "a,b", TRUE), 2, "leads back")

    def test_the_choice(self) -> None:
        def chosen(*arguments: object) -> str:
            return Path(self.shown(*arguments)[0]).name

        self.install("srun")
        self.assertEqual(chosen("-host", "a", TRUE), "srun")
        self.fails(self.mpiexec("-host", "someone@a", TRUE), 127, "srun: it cannot run ranks as another user")
        self.install("mpiexec.hydra")
        self.assertEqual(chosen("-host", "a", TRUE), "mpiexec.hydra")
        self.environment |= {"SLURM_JOB_ID": "1", "SLURM_JOB_NUM_NODES": "2"}
        self.assertEqual(self.mpiexec(TRUE).returncode, 99)
        self.assertEqual(chosen(TRUE), "srun")
        self.assertEqual(chosen(TRUE, ":", TRUE), "srun")
        self.assertEqual(chosen("-launcher", "ssh", TRUE), "mpiexec.hydra")
        self.assertEqual(chosen("--via", self.folder / "mpiexec.hydra", TRUE), "mpiexec.hydra")
        self.fails(self.mpiexec("--via", "mpiexec.hydra", "-s", "all", TRUE), 2, "only to rank 0")
        self.fails(self.mpiexec("--via", "prterun", TRUE), 2, "not found")
        self.fails(self.mpiexec("--via", "ssh", TRUE), 2, '--via is "ssh"')

    def test_show_quotes_for_a_shell(self) -> None:
        self.install("mpiexec.hydra")
        arguments = ["it's $HOME; `x`", "", "%s\n"]
        self.assertEqual(self.shown("-host", "a", TRUE, *arguments)[-3:], arguments)


main()
