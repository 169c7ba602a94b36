"""The generator makes every form of a new entry, and names the line of a bad one."""
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
NEW_FILE = "chapter New\nfile lib/new/new.c\n"


class Generator(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(TOP / "api", self.folder / "api")
        self.table = (TOP / "api/functions.txt").read_text(encoding="utf-8") + NEW_FILE

    def generate(self, entry: str, action: str = "--sources") -> subprocess.CompletedProcess[str]:
        (self.folder / "api/functions.txt").write_text(self.table + entry, encoding="utf-8")
        return subprocess.run([sys.executable, "api/generate", action, "out"], cwd=self.folder, text=True,
                              capture_output=True, check=False)

    def output(self, path: str) -> str:
        return " ".join((self.folder / "out" / path).read_text(encoding="utf-8").split())

    def test_one_entry_gives_every_form(self) -> None:
        entry = "MPI_Blend(inout buffer buf[n of datatype], count n,\n  datatype, comm)\n  collective blend(buf, n)\n"
        self.assertEqual(self.generate(entry).stderr, "")
        for name, more in ("Blend", ""), ("Iblend", ", MPI_Request *request"), \
                          ("Blend_init", ", MPI_Info info, MPI_Request *request"):
            for suffix, count in ("", "int"), ("_c", "MPI_Count"):
                signature = f"MPI_{name}{suffix}(void *buf, {count} n, MPI_Datatype datatype, MPI_Comm comm{more})"
                self.assertIn(f"int {signature};", self.output("include/mpi.h"))
                self.assertIn(f"int P{signature};", self.output("include/mpi.h"))
                self.assertIn(f"int P{signature} {{ CALL_ENTER();", self.output("api/new/new.inc"))
                self.assertIn(f"int watched_{signature} {{", self.output("api/new/new.inc"))
        self.assertEqual(self.output("api/new/new.inc").count("buffers[0] = buf; return call_leave(comm, "), 6)

    def test_marked_arguments_are_checked_in_order(self) -> None:
        entry = "MPI_${Kind}_weigh($kind, out count)\n each comm datatype\n gives @$kind:heavy->weight\n"
        self.assertEqual(self.generate(entry).stderr, "")
        self.assertIn("int MPI_Type_weigh_c(MPI_Datatype datatype, MPI_Count *count);", self.output("include/mpi.h"))
        self.assertIn('TRY(comm_find_heavy(comm_handle, "comm", &comm)); TRY(check_pointer(count, "count")); '
                      "TRY(result_set(RESULT(count), comm->weight));", self.output("api/new/new.inc"))

    def test_an_entry_gives_fortran_too(self) -> None:
        self.assertEqual(self.generate("MPI_Blend(buffer buf[n], count n, comm)\n body f()", "--fortran").stderr, "")
        for name in "MPI_Blend", "PMPI_Blend_f08ts", "MPI_Blend_c_f08ts":
            self.assertIn(f"subroutine {name}(buf, n, comm, ierror)", self.output("include/minimpi_modules.f90"))
        self.assertIn("ABI(MPI_Blend)(buffer_to_c(buf), *n, comm_to_c(*comm));", self.output("fortran/entry_points.c"))

    def test_a_bad_entry_is_named_with_its_line(self) -> None:
        line = self.table.count("\n") + 1
        for entry, cause in {
            "MPI_New(colour)\n body f()": "colour is not a kind",
            "MPI_New(int a b)\n body f()": '"int a b" is not of the form',
            "MPI_New(int list[n])\n body f()": "the length of list names n",
            "MPI_New(comm)\n body f(@group)": "@group is no parameter",
            "MPI_New(out int a, out int b)\n gives 1": "gives 1 values, but has 2 outputs",
            "MPI_New(comm)\n": "needs exactly one of",
            "MPI_New(comm\n body f()": "a parenthesis is not closed",
            "MPI_New()\n edge never\n body f()": "the edge never",
            "MPI_New()\n fortran maybe\n body f()": "fortran is maybe",
            "MPI_New(attribute)\n body f()": "needs an adapter",
            "MPI_Send_c()\n body f()": "MPI_Send_c is in the table twice",
            " bdoy f()": "expected one of",
        }.items():
            with self.subTest(entry):
                result = self.generate(entry)
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"functions.txt:{line}: ", result.stderr)
                self.assertIn(cause, result.stderr)
                self.assertFalse((self.folder / "out").exists())

    def test_unchanged_files_are_not_written_again(self) -> None:
        def times() -> dict[Path, int]:
            return {path: path.stat().st_mtime_ns for path in self.folder.glob("out/api/p2p/*")}

        self.generate("")
        before = times()
        self.generate("MPI_New()\n body f()")
        self.assertTrue(before)
        self.assertEqual(times(), before)


unittest.main()
