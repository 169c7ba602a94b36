"""Reports name the lines of places.c: in deadlocks, errors, leaks, crashes, and a job that is asked or ended."""
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from launching import BUILD, MPIEXEC, PATIENCE, Case, enter_cluster, main, mpiexec, read_until, run, stop  # noqa: E402

PLACES = str(BUILD / "tests/diagnosis/places")
WHERE = str(BUILD / "tools/minimpi-where")
SOURCE = Path(__file__).with_suffix(".c").read_text(encoding="utf-8").splitlines()
# A sanitizer would take the faults for itself, and would not let Python load the library.
IS_SANITIZED = bool(os.environ.get("SANITIZED"))
for sanitizer in "ASAN", "TSAN", "UBSAN":
    os.environ[f"{sanitizer}_OPTIONS"] = os.environ.get(f"{sanitizer}_OPTIONS", "") + ":handle_segv=0:detect_leaks=0"

MANGLED = """#include <mpi.h>
void exchange(void) __asm__("_ZN4heat4Grid8exchangeEPFviE");
void exchange(void) { MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }
int main(void) { MPI_Init(0, 0); exchange(); }
"""

SCRIPT = """import ctypes, sys, threading
mpi = ctypes.CDLL(sys.argv[1])
world, byte = ctypes.c_void_p(0x101), ctypes.c_void_p(0x247)
threading.Thread(target=threading.Event().wait, daemon=True).start()
mpi.MPI_Init_thread(None, None, 4096, ctypes.byref(ctypes.c_int()))
def receive(source):
    mpi.MPI_Recv(None, 0, byte, source, 7, world, None)
receive(int(sys.argv[2]))
"""

# A thread's long wait ends while the main thread keeps the interpreter's lock, and waits for that thread in turn.
HOLDING_SCRIPT = """import ctypes, sys, threading, time
free, holding = ctypes.CDLL(sys.argv[1]), ctypes.PyDLL(sys.argv[1])
world, byte = ctypes.c_void_p(0x101), ctypes.c_void_p(0x247)
free.MPI_Init_thread(None, None, 4096, ctypes.byref(ctypes.c_int()))
rank = ctypes.c_int()
free.MPI_Comm_rank(world, ctypes.byref(rank))
if rank.value == 0:
    thread = threading.Thread(target=ctypes.CDLL(sys.argv[2]).echo)
    thread.start()
    time.sleep(0.02)
    holding.MPI_Recv(None, 0, byte, 0, 1, world, None)
    thread.join()
else:
    time.sleep(0.5)
    free.MPI_Send(None, 0, byte, 0, 0, world)
free.MPI_Finalize()
"""
ECHO = """#include <mpi.h>
void echo(void) { MPI_Recv(0, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, 0); MPI_Send(0, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD); }
"""
OPENMP = """#include <mpi.h>
int main(void) {
    int level, threads = 0;
    MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &level);
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads++;
    return threads != 3 || MPI_Recv(0, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
"""


def at(mark: str, function: str = "") -> str:
    number = next(number for number, line in enumerate(SOURCE, 1) if line.endswith(f"/* {mark} */"))
    return f"places.c:{number} in {function or mark}"


class Places(Case):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def says(self, text: str, *parts: str) -> None:
        self.assertRegex(re.sub(" +", " ", text), "(?s)" + ".*".join(map(re.escape, parts)))

    def copy(self, *changes: str) -> Path:
        program = self.folder / "a copy's name"
        self.succeeds(run("objcopy", *changes, PLACES, program))
        return program

    def report_of(self, program: Path, **variables: str) -> str:
        result = mpiexec("-n", 2, program, "deadlock", errors="replace",
                         env={**os.environ, "LD_LIBRARY_PATH": f"{BUILD}/lib", **variables})
        self.fails(result, 1, "ranks 0-1 wait for each other")
        return result.stderr

    def start_mixed(self, *launcher: object, **options: Any) -> tuple["subprocess.Popen[bytes]", int]:
        job = subprocess.Popen([*map(str, launcher), "-n", "5", PLACES, "mixed"], stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True, **options)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        assert job.stdout
        return job, int(read_until(job.stdout.fileno(), b"\n"))

    def shows_mixed(self, text: str) -> None:
        self.says(text, "rank 0 running at ", " in compute\n", at("computes", "mixed"), "rank 1 running",
                  at("polls", "mixed"), "rank 2 running at ", "nanosleep in the C library", at("sleeps", "mixed"),
                  "ranks 3-4 MPI_Recv from rank 0", at("take"), at("waits", "mixed"))

    def ask_until_settled(self, *command: object) -> str:
        deadline = time.monotonic() + PATIENCE
        while True:
            text = self.succeeds(run(*command))
            if all(part in text for part in ("ranks 3-4  MPI_Recv", "in compute", "in poll_for", "nanosleep")):
                return text
            self.assertLess(time.monotonic(), deadline, text)

    def ends_well(self, job: "subprocess.Popen[bytes]") -> None:
        self.assertEqual(job.communicate(b"\n", timeout=PATIENCE)[1], b"")
        self.assertEqual(job.returncode, 0)


class OneHost(Places):
    def test_a_deadlock_names_the_callers_of_a_wrapper(self) -> None:
        self.says(mpiexec("-n", 4, PLACES, "deadlock").stderr, "rank 0 MPI_Recv", at("take") + "\n called from ",
                  at("wrapper"), at("first", "deadlock"), at("main") + "\n", "ranks 1-3 MPI_Recv",
                  at("others", "deadlock"))

    def test_like_errors_are_one(self) -> None:
        for _ in range(20):  # until all ranks have had a core within the moment that the first one waits
            result = mpiexec("-n", 4, PLACES, "error")
            if "ranks 0-3" in result.stderr:
                break
        self.fails(result, 6, "minimpi: ranks 0-3: MPI_Recv: source is 99")
        self.assertEqual(result.stderr.count("source is 99"), 1)
        self.says(result.stderr, at("take"), at("wrapper"), at("error"), at("main"))

    def test_errors_at_one_place_are_short(self) -> None:
        for _ in range(20):
            text = mpiexec("-n", 6, PLACES, "errors").stderr
            if "ranks 3-5" in text:
                break
        self.says(text, "rank 0: MPI_Recv: source is 100", "rank 2: MPI_Recv: source is 102", "ranks 3-5: likewise")
        self.assertEqual(text.count(at("errors")), 1)

    def test_leaks(self) -> None:
        result = mpiexec("-n", 8, PLACES, "leak")
        self.assertEqual(result.returncode, 0)
        self.says(result.stderr, "rank 0: 1 request from MPI_Irecv was never completed", at("post"), at("leak"),
                  "ranks 3-7: likewise")
        self.assertEqual(len(result.stderr.splitlines()), 4)
        self.says(mpiexec("-n", 1, PLACES, "late_leak").stderr, "1000 requests", at("post"), at("late_leak"))
        self.says(mpiexec("-genv", "MINIMPI_CHECK", "on", "-n", 3, PLACES, "leak").stderr,
                  "ranks 0-2: 1 datatype was never freed, from MPI_Type_contiguous", at("type", "leak"), at("main"))

    def test_without_debug_information_addr2line_finds_the_line(self) -> None:
        for change, pattern in ("-g", r"at wrapper\+0x\w+ \(.*name, (0x\w+)\)"), ("-S", r"at (0x\w+) \(.*name\)"):
            found = re.search(pattern, self.report_of(self.copy(change)))
            assert found, change
            self.assertIn(at("take").partition(" ")[0], self.succeeds(run("addr2line", "-e", PLACES, found[1])))

    def test_a_separate_debug_file(self) -> None:
        self.succeeds(run("objcopy", "--only-keep-debug", PLACES, self.folder / "places.debug"))
        self.says(self.report_of(self.copy("-S", f"--add-gnu-debuglink={self.folder}/places.debug")), at("take"))

    def test_without_the_helper(self) -> None:
        shutil.copy(BUILD / "lib/libmpi_abi.so.1", self.folder)
        (self.folder / "minimpi").mkdir()
        (self.folder / "minimpi/minimpi-lines").touch()
        report = self.report_of(self.copy(), LD_LIBRARY_PATH=str(self.folder))
        found = re.search(r"at (0x\w+) \(.*name\)", report)
        assert found
        self.assertIn(at("take").partition(" ")[0], self.succeeds(run("addr2line", "-e", PLACES, found[1])))

    def test_damaged_debug_information(self) -> None:
        chance = random.Random(1)
        for section in ".debug_info", ".debug_line", ".debug_abbrev", ".debug_str":
            part = self.folder / "section"
            self.copy(f"--dump-section={section}={part}")
            data = bytearray(part.read_bytes())
            for _ in range(len(data) // 20):
                data[chance.randrange(len(data))] = chance.randrange(256)
            part.write_bytes(data)
            self.says(self.report_of(self.copy(f"--update-section={section}={part}")), "rank 0 MPI_Recv", " at ")

    def test_crashes(self) -> None:
        for scene, number, parts in [
            ("null", signal.SIGSEGV, [at("store"), at("null"), at("main"), "a pointer is NULL"]),
            ("early", signal.SIGSEGV, [at("store"), at("early", "main")]),
            ("aborting", signal.SIGABRT, ["abort in the C library", at("aborting")]),
            ("overflow", signal.SIGSEGV, [" in descend", at("descend"), at("descend")]),
            ("short_send", signal.SIGSEGV, ["in MPI_Send at ", at("short_send"), "bytes into buf of MPI_Send"]),
            ("short_receive", signal.SIGSEGV, [at("short_receive"), "bytes into the buffer of MPI_Irecv"]),
        ]:
            with self.subTest(scene):
                result = mpiexec("-n", 2, PLACES, scene, cwd=self.folder)
                self.fails(result, 128 + number, f"was killed by signal {int(number)}")
                self.says(result.stderr, " crashed:\n", signal.strsignal(number) or "", *parts)
                self.assertEqual(result.stderr.count(" crashed:"), 1)

    def test_the_programs_handler_comes_first(self) -> None:
        result = mpiexec("-n", 1, PLACES, "handled")
        self.assertEqual(result.returncode, 9)
        self.assertNotIn("crashed", result.stderr)
        self.succeeds(mpiexec("-n", 1, PLACES, "chained"))

    def test_a_rank_does_not_notice_a_question(self) -> None:
        with subprocess.Popen([PLACES, "undisturbed"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
            assert job.stdout
            self.assertEqual(job.stdout.readline(), b"%d\n" % job.pid)
            while "pipe_write" not in Path(f"/proc/{job.pid}/wchan").read_text(encoding="utf-8"):
                self.assertIsNone(job.poll())
            self.says(self.succeeds(run(WHERE, job.pid)), "rank 0 running")
            self.assertEqual(job.communicate(timeout=PATIENCE)[1], b"")
            self.assertEqual(job.returncode, 0)

    def test_a_job_is_asked_and_goes_on(self) -> None:
        job, rank = self.start_mixed(MPIEXEC, "--timeout", 3 * PATIENCE)
        for process in job.pid, rank:
            text = self.ask_until_settled(WHERE, process)
            self.says(text, f"the job of process {job.pid} (places, 5 ranks):")
            self.shows_mixed(text)
        with subprocess.Popen(["sleep", "60"]) as other:
            self.fails(run(WHERE, other.pid), 1, "is of no job")
            other.kill()
        stop(rank)
        self.says(self.succeeds(run(WHERE, rank)), "rank 0 running at ", " in compute")
        self.assertIn("(stopped)", Path(f"/proc/{rank}/status").read_text(encoding="utf-8"))
        os.kill(rank, signal.SIGCONT)
        self.ends_well(job)

    def test_bad_questions(self) -> None:
        self.fails(run(WHERE, "heat"), 2, "the number of a process")
        self.fails(run(WHERE, 2 ** 31 - 1), 1, "there is no process")

    def test_a_job_may_end_while_it_is_asked(self) -> None:
        job, _ = self.start_mixed(MPIEXEC)
        askers = [subprocess.Popen([WHERE, str(job.pid)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                  for _ in range(6)]
        job.terminate()
        job.wait(PATIENCE)  # with its input still open, since rank 0 aborts at the end of that
        self.assertEqual(job.returncode, 143, job.communicate()[1].decode())
        for asker in askers:
            self.assertIn(asker.wait(PATIENCE), [0, 1])

    def test_interruptions_show_the_same(self) -> None:
        for send, number in (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM):
            job, _ = self.start_mixed(MPIEXEC)
            self.ask_until_settled(WHERE, job.pid)
            send(job.pid, number)
            job.wait(PATIENCE)
            self.shows_mixed(job.communicate()[1].decode())
            self.assertEqual(job.returncode, 128 + number)

    if not IS_SANITIZED:
        def test_python(self) -> None:
            script = self.folder / "script.py"
            script.write_text(SCRIPT, encoding="utf-8")
            for source, status in (0, 1), (5, 6):
                result = mpiexec("-n", 1, sys.executable, script, BUILD / "lib/libmpi_abi.so.1", source)
                self.fails(result, status, "deadlock" if status == 1 else "MPI_ERR_RANK")
                self.says(result.stderr, "script.py:7 in receive", "script.py:8 in <module>")

        def test_python_is_profiled_and_checked(self) -> None:
            script = self.folder / "script.py"
            script.write_text(SCRIPT, encoding="utf-8")
            result = mpiexec("-n", 1, f"--profile={self.folder}/p.json", "--check", sys.executable, script,
                             BUILD / "lib/libmpi_abi.so.1", 0)
            self.fails(result, 1, "under --check")
            self.assertIn("script.py:7 in receive", (self.folder / "p.json").read_text(encoding="utf-8"))

        def test_cpp_names_are_readable_without_debug_information(self) -> None:
            program = self.folder / "mangled"
            self.succeeds(run(BUILD / "tools/mpicc", "-xc", "-", "-xnone", "-o", program, input=MANGLED))
            self.fails(mpiexec("-n", 1, program), 1, "at heat::Grid::exchange+0x")

        def test_idle_openmp_threads_hide_no_deadlock(self) -> None:
            source, program = self.folder / "pool.c", self.folder / "pool"
            source.write_text(OPENMP, encoding="utf-8")
            self.succeeds(run(BUILD / "tools/mpicc", "-g", "-fopenmp", source, "-o", program,
                              env={**os.environ, "MINIMPI_CC": self.need("gcc")}))
            self.fails(mpiexec("-n", 2, program), 1, "pool.c:7 in main")

        def test_a_wait_does_not_need_pythons_lock(self) -> None:
            echo = self.folder / "echo.so"
            self.succeeds(run(BUILD / "tools/mpicc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", echo, input=ECHO))
            self.succeeds(mpiexec("-n", 2, sys.executable, "-c", HOLDING_SCRIPT, BUILD / "lib/libmpi_abi.so.1", echo))


class Hosts(Places):
    def test_a_job_on_hosts_is_asked_from_any(self) -> None:
        job, rank = self.start_mixed("mpiexec.hydra")
        for host in "node1", "node3":
            self.shows_mixed(self.ask_until_settled(os.environ["AGENT"], host, WHERE))
        self.fails(run(WHERE), 1, "no job of yours")
        self.shows_mixed(self.ask_until_settled(os.environ["AGENT"], "node1", WHERE, rank))
        self.ends_well(job)

    def test_another_users_helper_is_not_run(self) -> None:
        shutil.copy(BUILD / "lib/libmpi_abi.so.1", self.folder)
        (self.folder / "minimpi").mkdir()
        (self.folder / "minimpi/minimpi-lines").symlink_to(shutil.which("echo") or "")
        for owner, is_run in (0, True), (65534, False):
            os.chown(self.folder / "minimpi", owner, owner)
            result = run(self.copy(), "error", env={**os.environ, "LD_LIBRARY_PATH": str(self.folder)})
            self.assertEqual("at name\n" in result.stderr, is_run, result.stderr)

    def test_another_user_gets_no_answer(self) -> None:
        ask = ("import os, re, socket, sys\n"
               "names = set(re.findall(r'@(minimpi-\\w+-mailbox)', open('/proc/net/unix').read()))\n"
               "os.setuid(int(sys.argv[1]))\n"
               "for name in names:\n"
               "    mailbox = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)\n"
               "    mailbox.connect('\\0' + name)\n"
               "    try:\n"
               "        mailbox.send(bytes(int(sys.argv[2])))\n"
               "        print(bool(mailbox.recv(4096)))\n"
               "    except ConnectionError:\n"
               "        print(False)\n")
        letter_size = self.succeeds(run(PLACES, "letter")).strip()
        for launcher in [MPIEXEC, "-host", "localhost"], ["mpiexec.hydra", "-hosts", "localhost"]:
            job, _ = self.start_mixed(*launcher)
            for user, answer in (0, "True"), (65534, "False"):
                self.prints(run(sys.executable, "-c", ask, user, letter_size), [answer])
            self.ends_well(job)


if "Hosts" in sys.argv:
    enter_cluster(3)
main()
