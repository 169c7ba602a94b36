"""The ranks' standard streams."""
import os
import pty
import select
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from launching import MPIEXEC, PATIENCE, Case, main, mpiexec, python, read_until, run

# Writes lines of its own letter, in pieces that ignore where the lines end.
WRITER = """
import os, sys
data = (b"%%c" %% (97 + int(os.environ["PMI_RANK"])) * %d + b"\\n") * %d
for start in range(0, len(data), 3001):
    os.write(1 + int(os.environ["PMI_RANK"]) %% 2, data[start:start + 3001])
"""


class Output(Case):
    def test_lines_are_neither_torn_nor_lost(self) -> None:
        for length, count in [(70, 20000), (100000, 20), (3000000, 2)]:
            with self.subTest(length):
                text = self.succeeds(mpiexec("-n", 4, *python(WRITER % (length, count)), stderr=subprocess.STDOUT))
                self.assertTrue(Counter(text.splitlines()) == {letter * length: count for letter in "abcd"})

    def test_a_pause_does_not_tear_a_line(self) -> None:
        script = "printf a$PMI_RANK; sleep 0.$((3 - PMI_RANK)); echo b$PMI_RANK"
        self.prints(mpiexec("-n", 3, "sh", "-c", script), ["a0b0", "a1b1", "a2b2"])

    def test_unfinished_lines(self) -> None:
        self.assertEqual(self.succeeds(mpiexec("printf", r"a\0b")), "a\0b")
        self.assertEqual(self.succeeds(mpiexec("-n", 2, "printf", "x")), "x\nx")

    def test_tags(self) -> None:
        result = mpiexec("-n", 2, "--tag-output", "sh", "-c", r"printf 'a\n\nb\n'; echo c >&2")
        self.assertCountEqual(result.stdout.splitlines(), ["[0] a", "[0] ", "[0] b", "[1] a", "[1] ", "[1] b"])
        self.assertCountEqual(result.stderr.splitlines(), ["[0] c", "[1] c"])

    def test_only_rank_0_has_input(self) -> None:
        self.prints(mpiexec("-n", 3, "sh", "-c", "echo $PMI_RANK $(cat)", input="text"), ["0 text", "1", "2"])

    def test_each_reader_gets_all_input_at_its_own_pace(self) -> None:
        script = "if [ $PMI_RANK = 1 ]; then until [ -e read ]; do sleep 0.01; done; fi; echo $PMI_RANK $(wc -c)"
        with tempfile.TemporaryDirectory() as folder:
            result = mpiexec("-n", 4, "-s", "1-2,3", "sh", "-c", f"test $PMI_RANK = 3 && exit; {script}; "
                             "test $PMI_RANK != 2 || touch read", input="x" * 3000000, cwd=folder)
        self.prints(result, ["0 0", "1 3000000", "2 3000000"])
        self.prints(mpiexec("--stdin", "none", "cat", input="text"), [])

    def test_all_ranks_read_a_terminal(self) -> None:
        job, terminal = pty.fork()
        if job == 0:
            os.execv(MPIEXEC, [MPIEXEC, "-n", "2", "--stdin", "all", "sh", "-c", 'echo "got $(cat)"'])
        self.addCleanup(os.close, terminal)
        os.write(terminal, b"this\n\x04")
        read_until(terminal, b"got this\r\ngot this\r\n")
        self.assertEqual(os.waitpid(job, 0)[1], 0)

    def test_unfinished_lines_show_while_their_ranks_run(self) -> None:
        """Nothing ends these lines, and no rank ends."""
        for drawing in "printf $PMI_RANK; exec sleep 1000", "while :; do printf \"$PMI_RANK\\r\"; sleep 0.01; done", \
                       "while :; do printf $PMI_RANK; sleep 0.01; done":
            job, output = self.start("-n", 3, "sh", "-c", f"test $PMI_RANK = 0 && exec sleep 1000; {drawing}")
            seen: set[bytes] = set()
            while not seen >= {b"1", b"2"}:
                self.assertTrue(select.select([output], [], [], PATIENCE)[0], drawing)
                seen.add(os.read(output, 1))
            job.kill()

    def test_a_redrawn_line_keeps_its_tag(self) -> None:
        job, output = self.start("-l", "printf", r"a\rb\r\nc")
        self.assertEqual(job.communicate(timeout=PATIENCE)[0], b"[0] a\r[0] b\r\n[0] c")

    def test_files(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "all").write_text("old\n")
            self.fails(mpiexec("-outfile-pattern", folder / "all", "no-such-program"), 127, "no-such-program")
            self.assertEqual((folder / "all").read_text(), "old\n")
            self.prints(mpiexec("-n", 4, "-outfile-pattern", folder / "all", "-errfile-pattern", folder / "./all",
                                *python(WRITER % (70, 2000))), [])
            self.assertTrue(Counter((folder / "all").read_text().splitlines()) == {c * 70: 2000 for c in "abcd"})
            self.prints(mpiexec("-n", 10, "--output-filename", f"{name}/%r $(a):b:nojobid:nocopy", "printenv",
                                "PMI_RANK"), [])
            self.assertEqual((folder / "%r $(a):b/rank.07/stdout").read_text(), "7\n")
            self.fails(mpiexec("-outfile-pattern", folder / "all/%r", "echo"), 2, "all/0: Not a directory")
        self.fails(mpiexec("-outfile-pattern", "/dev/full", "echo"), 1, "/dev/full: No space left")

    def test_a_slow_reader_holds_the_ranks_back(self) -> None:
        size = 50 << 20
        job, output = self.start("sh", "-c", f"echo $$; exec head -c {size} /dev/zero")
        writer = int(read_until(output, b"\n"))
        time.sleep(0.3)
        self.assertTrue(os.path.exists(f"/proc/{writer}"))
        self.assertEqual(len(job.communicate(timeout=PATIENCE)[0]), size)

    def test_a_reader_that_leaves_ends_the_job(self) -> None:
        self.prints(run("sh", "-c", '"$0" -n 2 yes | head -n 1', MPIEXEC), ["y"])

    def test_a_full_disk_is_a_failure(self) -> None:
        with open("/dev/full", "wb") as full:
            self.fails(mpiexec("echo", stdout=full), 1, "No space left")

    def test_closed_streams(self) -> None:
        self.prints(run("sh", "-c", 'exec "$0" -n 2 echo <&- >&- 2>&-', MPIEXEC), [])

    def test_a_filter_that_outlives_its_rank(self) -> None:
        self.prints(mpiexec("sh", "-c", "(sleep 0.1; echo late) &"), ["late"])

    def test_a_prompt_on_a_terminal(self) -> None:
        script = "test -t 1 || exit 9; test $PMI_RANK = 0 || exit 0; printf 'name? '; read n; echo \"hi $n\"; read n"
        job, terminal = pty.fork()
        if job == 0:
            os.execv(MPIEXEC, [MPIEXEC, "-n", "2", "sh", "-c", script])
        self.addCleanup(os.close, terminal)
        read_until(terminal, b"name? ")
        os.write(terminal, b"you\n")
        read_until(terminal, b"hi you\r\n")
        os.write(terminal, b"\x03")
        read_until(terminal, b"ended by signal 2")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]), 130)


main()
