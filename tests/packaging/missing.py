"""Configuring names each package that is missing, and the scripts install it."""
import os
import shutil
import tempfile
from pathlib import Path

from consumers import SOURCE, only_packages, write_script
from launching import Case, Result, main, run


class Missing(Case):
    def setUp(self) -> None:
        self.work = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.work)

    def refuses(self, environment: dict[str, str], option: str, *texts: str) -> None:
        result = run("meson", "setup", self.work / option.strip("-"), SOURCE, option, env=environment)
        self.assertEqual(result.returncode, 1, result.stdout)
        for text in texts:
            self.assertIn(text, result.stdout.partition("ERROR:")[2])

    def test_hwloc(self) -> None:
        self.refuses(only_packages(self.work / "packages"), "-Dtests=disabled", "libhwloc-dev", "hwloc-devel")

    def test_pkg_config(self) -> None:
        self.refuses({**os.environ, "PATH": self.programs_without("pkg-config", "pkgconf")}, "-Dtests=disabled",
                     "libhwloc-dev", "and pkg-config")

    def test_binutils(self) -> None:
        self.refuses({**os.environ, "PATH": self.programs_without("objcopy")}, "-Dtests=disabled", "binutils")

    def test_features(self) -> None:
        environment = only_packages(self.work / "packages", "hwloc")
        for name, package in {"ucx": "libucx", "ofi": "libfabric", "pmix": "libpmix", "tests": "libcmocka"}.items():
            self.refuses(environment, f"-D{name}=enabled", f"install {package}-dev ")

    def test_fortran(self) -> None:
        self.refuses({**os.environ, "FC": "absent"}, "-Dfortran=enabled", "install gfortran ")

    def test_a_library_that_is_too_old(self) -> None:
        environment = only_packages(self.work / "packages", "hwloc")
        (self.work / "packages/ucx.pc").write_text("Name: ucx\nDescription: ucx\nVersion: 1.8.0\n", encoding="utf-8")
        self.refuses(environment, "-Ducx=enabled", "ucx 1.13 or later", "libucx-dev")

    def programs_without(self, *names: str) -> str:
        """A value for PATH."""
        folder = self.work / "programs"
        folder.mkdir()
        for directory in filter(os.path.isdir, os.get_exec_path()):
            for name in set(os.listdir(directory)) - set(names) - set(os.listdir(folder)):
                (folder / name).symlink_to(Path(directory, name).absolute())
        return str(folder)

    def install(self, user: int, **stand_ins: str) -> Result:
        """Runs the scripts' first step where hwloc and cmocka are missing. The real apt-get and sudo are hidden."""
        path = self.programs_without("apt-get", "sudo", "id")
        for name, commands in {"id": f"echo {user}", **stand_ins}.items():
            write_script(Path(path, name.replace("_", "-")), commands)
        step = 'source scripts/common.sh; install_packages "${build_packages[@]}" libcmocka-dev; echo done'
        environment = {**only_packages(self.work / "packages"), "PATH": path, "CC": "env cc"}
        return run("bash", "-euc", step, cwd=SOURCE, env=environment)

    def test_scripts_install_only_what_is_missing(self) -> None:
        self.assertEqual(self.succeeds(self.install(0, apt_get='echo "$@"')).splitlines()[1:],
                         ["update -qq", "install -qq --no-install-recommends libhwloc-dev libcmocka-dev", "done"])

    def test_scripts_use_sudo(self) -> None:
        output = self.succeeds(self.install(1000, apt_get='[ "$SUDO" ] && echo "$1"', sudo='SUDO=1 exec "$@"'))
        self.assertEqual(output.splitlines()[1:], ["update", "install", "done"])

    def test_scripts_carry_on_if_a_package_list_cannot_be_fetched(self) -> None:
        self.assertIn("done", self.succeeds(self.install(0, apt_get='[ "$1" = install ]')))

    def test_scripts_stop_if_installing_fails(self) -> None:
        self.fails(self.install(0, apt_get="exit 100"), 1, "Could not install libhwloc-dev libcmocka-dev")

    def test_scripts_without_sudo(self) -> None:
        self.fails(self.install(1000, apt_get="exit 100"), 1, "apt-get install libhwloc-dev libcmocka-dev")

    def test_scripts_without_apt(self) -> None:
        self.fails(self.install(0), 1, "libhwloc-dev libcmocka-dev")


main()
