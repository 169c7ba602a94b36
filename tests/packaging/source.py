"""The source, as a tarball and as a Meson subproject, on a machine with neither UCX, libfabric, PMIx nor Fortran.

It takes the files of a git checkout, committed or not, and builds them without optimisation.
"""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from consumers import ABI_NAME, PROGRAM, SOURCE, STOP_AT_FAILURE, needed_by, only_packages, write_script
from launching import Case, Result, greetings, main, run

WRAP = """[wrap-git]
url = {}
revision = HEAD
depth = 1

[provide]
dependency_names = minimpi
"""
PARENT_PROJECT = """project('hello', 'c')
shared = executable('shared', 'hello.c', dependencies: dependency('minimpi'))
executable('static', 'hello.c', dependencies: dependency('minimpi', static: true))
test('hello', subproject('minimpi').get_variable('mpiexec'), args: ['-n', '2', shared])
"""
# The other variants, and the tests in this folder, do not depend on what is missing here.
ONE_NODE_SUITES = "--suite plain --suite unit --suite tools --no-suite tiny --no-suite denied"

WORK = tempfile.TemporaryDirectory()
HOME = Path(WORK.name).resolve()
REPOSITORY = HOME / "repository"


def shell(commands: str, folder: Path) -> Result:
    return subprocess.run(["bash", "-xc", STOP_AT_FAILURE + commands], cwd=folder, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, check=False)


def hide_optional_packages() -> None:
    os.environ.update(only_packages(HOME / "packages", "hwloc", "cmocka", "libdw"))
    for header in ("ucp/api/ucp.h", "rdma/fabric.h", "pmix.h"):
        (HOME / "headers" / header).parent.mkdir(parents=True, exist_ok=True)
        (HOME / "headers" / header).write_text("#error this package is not installed\n", encoding="utf-8")
    os.environ["CPATH"] = str(HOME / "headers")


def setUpModule() -> None:
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=SOURCE).stdout.split("\0"):
        if (SOURCE / name).is_file():
            (REPOSITORY / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, REPOSITORY / name)
    for name in ("BUILD_DIR", "LD_LIBRARY_PATH", "PYTHONPATH"):
        os.environ.pop(name, None)
    hide_optional_packages()
    write_script(HOME / "bin/apt-get", "echo 'a test installs nothing' >&2; exit 1")
    os.environ.update(HOME=str(HOME), PATH=f"{HOME}/bin:{os.environ['PATH']}", CFLAGS="-O0 -g0",
                      FC="absent")
    shell("git init; git add .; git -c user.name=test -c user.email=test@localhost commit -m Test",
          REPOSITORY).check_returncode()


def tearDownModule() -> None:
    WORK.cleanup()


class Source(Case):
    def test_the_readme_in_a_tarball(self) -> None:
        self.succeeds(shell("meson setup build -Dtests=disabled; meson dist -C build --no-tests --formats gztar;"
                            "tar -xf build/meson-dist/minimpi-*.tar.gz -C ..", REPOSITORY))
        [top] = HOME.glob("minimpi-*")
        readme = (top / "README.md").read_text(encoding="utf-8")
        [program] = re.findall(r"^```c\n(.*?)^```", readme, re.MULTILINE | re.DOTALL)
        (top / "hello.c").write_text(program, encoding="utf-8")
        commands = "".join(re.findall(r"^```sh\n(.*?)^```", readme, re.MULTILINE | re.DOTALL))
        output = self.succeeds(shell(commands.replace("scripts/test", f"scripts/test --quiet {ONE_NODE_SUITES}"), top))

        self.assertRegex(output, r"(?m)^Ok: +[1-9]\d\d")
        self.assertEqual(sorted(re.findall(r"^rank (\d): the ranks add up to 6$", output, re.MULTILINE)), list("0123"))
        self.assertIn(str(HOME / ".local"), self.succeeds(run("ldd", top / "hello")))
        self.assertEqual(list(HOME.glob(".local/**/minimpi-*.so")), [])
        over_a_network = [HOME / ".local/bin/mpiexec", "-n", "2", "-x", "MINIMPI_SHM=off"]
        self.succeeds(run(*over_a_network, top / "hello"))
        self.fails(run(*over_a_network, "-x", "MINIMPI_NETWORK=ucx", top / "hello"), 16, "-Ducx=enabled")
        self.fails(run(HOME / ".local/bin/mpif90", "hello.f90"), 1, "built without Fortran. Install gfortran")

    def test_a_subproject_from_git(self) -> None:
        parent = HOME / "parent"
        (parent / "subprojects").mkdir(parents=True)
        for name, text in [("subprojects/minimpi.wrap", WRAP.format(REPOSITORY.as_uri())), ("hello.c", PROGRAM),
                           ("meson.build", PARENT_PROJECT)]:
            (parent / name).write_text(text, encoding="utf-8")
        self.assertNotIn("WARNING", self.succeeds(shell("meson setup build; ninja -C build", parent)))
        self.assertEqual(self.succeeds(shell("meson test -C build --no-rebuild --list", parent)), "hello\n")
        self.succeeds(shell("meson test -C build", parent))
        for name in ("shared", "static"):
            program = parent / "build" / name
            self.prints(run(parent / "build/subprojects/minimpi/tools/mpiexec", "-n", 2, program), greetings(2))
            self.assertEqual(ABI_NAME in needed_by(program), name == "shared")


main()
