"""Profiles and traces on one host."""
import os
import resource
import signal
import subprocess

from launching import BUILD, main, mpiexec, run
from recording import HOSTILE, PLANTED, Checks, Recording, place_of

ONE_PROCESSOR = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


class UnderOurs(Checks):
    def test_a_job_that_is_killed_gives_what_it_had(self) -> None:
        result = self.launch(3, "kill", "--profile=p.json", "--trace", "t.json")
        self.assertNotEqual(result.returncode, 0)
        self.was_cut_short(result.stderr)


class UnderAnother(Checks):
    """Without this variable the ranks take mpiexec for any other launcher."""

    def command(self, ranks: int, options: list[str], program: list[str]) -> list[str]:
        return super().command(ranks, options, ["env", "-u", "PMI_MINIMPI", *program])

    def test_ranks_that_disagree_are_told(self) -> None:
        rank = ["env", "-u", "PMI_MINIMPI", PLANTED, "counts"]
        result = mpiexec("-n", 2, *rank, ":", "-env", "MINIMPI_TRACE", "t.json", *rank, cwd=self.folder)
        self.fails(result, 1, "give all ranks the same settings")


class Recorder(Recording):
    def test_without_a_launcher(self) -> None:
        result = run(PLANTED, "control", cwd=self.folder,
                     env=os.environ | {"MINIMPI_PROFILE": "on", "MINIMPI_TRACE": "t.json"})
        self.assertEqual(self.succeeds(result), "")
        self.assertIn("profile of planted: 1 rank on 1 host", result.stderr)
        self.assertEqual((self.files(), len(self.arrows())), (["t.json"], 4))

    def test_a_signal_ends_a_program_that_it_has_woken(self) -> None:
        result = run(PLANTED, "woken", env=os.environ | {"MINIMPI_PROFILE": "on"})
        self.assertEqual(result.returncode, -signal.SIGTERM)
        self.assertIn("profile of planted", result.stderr)

    def test_the_screen_is_one_screen(self) -> None:
        result = self.launch(3, "counts", "--profile")
        self.assertEqual((self.succeeds(result), self.files()), ("", []))
        self.assertLessEqual(len(result.stderr.splitlines()), 30)

    def test_pcontrol_turns_both_off_and_on(self) -> None:
        self.succeeds(self.launch(2, "control", "--profile=p.json", "--trace", "t.json"))
        profile = self.load("p.json")
        self.assertEqual([rank["calls"] for rank in self.line(profile, "shift")["ranks"]], [4, 2])
        self.assertEqual([pair["bytes"] for pair in profile["pairs"]], [15, 9])
        self.assertEqual(sorted(start["args"]["bytes"] for start, _ in self.arrows()), [1, 1, 8, 8])
        self.assertEqual([(event["pid"], event["args"]["on"]) for event in self.events("i")],
                         [(1, False), (2, False), (2, True), (2, False)])

    def test_tests_that_find_nothing_are_waiting(self) -> None:
        self.succeeds(self.launch(3, "tests", "--profile=p.json", "--trace", "t.json"))
        line = self.line(self.load("p.json"), "tests")
        tests = [call for call in self.events("X") if call["name"] == "MPI_Test"]
        self.assertEqual(sum(call["args"].get("calls", 1) for call in tests), line["calls"])
        self.assertEqual([blame["rank"] for blame in line["held_up_by"]], [2] * (line["calls"] > 1))

    def test_threads_have_their_own_tracks(self) -> None:
        self.succeeds(self.launch(2, "threads", "--profile=p.json", "--trace", "t.json"))
        profile = self.load("p.json")
        self.assertEqual(self.line(profile, "thread")["calls"], 4000)
        self.assertEqual(len(self.arrows()), 4000)
        self.assertEqual(len({(start["tid"], end["tid"]) for start, end in self.arrows()}), 4)

    def test_memory_does_not_grow(self) -> None:
        os.symlink("/dev/null", self.folder / "t.json")
        self.succeeds(self.launch(1, "level", "--profile", "--trace", "t.json"))
        self.assertTrue((self.folder / "t.json").is_symlink())

    def test_shared_cores_are_found(self) -> None:
        result = run(*ONE_PROCESSOR, *self.command(2, ["--profile"], [PLANTED, "nothing"]))
        self.assertIn("Ranks share cores: 2 of them ran on 1 processor", result.stderr)
        self.assertNotIn("share cores", self.launch(1, "nothing", "--profile").stderr)

    def test_other_jobs_have_their_own_files(self) -> None:
        self.succeeds(self.launch(2, "spawn", "--profile=p.json", "--trace", "t.json"))
        self.assertRegex(" ".join(self.files()), r"^p-(\w{8}).json p.json t-\1.json t.json$")
        self.assertEqual(self.load("p.json")["size"], 2)
        self.assertEqual(self.line(self.load(self.files()[0]), "child")["bytes_received"], 5)

    def test_names_stay_text(self) -> None:
        name = os.fsdecode(b'<b>"\\\xff\xc3\xa9\x1b')
        os.symlink(PLANTED, self.folder / name)
        for page in "p.json", "p.html":
            result = run(*self.command(2, [f"--profile={page}", "--trace", "t.json"], [f"./{name}", "hostile"]),
                         cwd=self.folder, errors="replace")
            self.succeeds(result)
            self.assertNotIn("\x1b", result.stderr)
        self.assertEqual(self.load("p.json")["program"], '<b>"\\\ufffd\xe9\x1b')
        self.assertTrue(any(HOSTILE in line["place"] for line in self.load("p.json")["lines"]))
        self.assertTrue(any(HOSTILE in call["args"]["place"] for call in self.events("X")))
        self.assertNotRegex((self.folder / "p.html").read_text(encoding="utf-8"), '<img|of <b>')


class Files(Recording):
    def test_a_bad_path_is_refused_before_the_job_starts(self) -> None:
        (self.folder / "folder.json").mkdir()
        (self.folder / "link.json").symlink_to("absent/p.json")
        for option, value, text in [("profile", "absent/p.html", "No such file"), ("trace", "/proc/t.json", "written"),
                                    ("profile", "link.json", "No such file"),
                                    ("profile", "folder.json", "Is a directory"), ("profile", "p.txt", ".html or"),
                                    ("profile", "p.otf2", ".html or"), ("trace", "on", ".json or .otf2"),
                                    ("trace", "t.html", ".json or .otf2"), ("trace", "t" * 999 + ".json", "long")]:
            with self.subTest(value):
                result = mpiexec(f"--{option}={value}", "echo", "started", cwd=self.folder)
                self.fails(result, 2, text)
                self.assertEqual(result.stdout, "")
                result = self.launch(2, "signal", "-genv", f"MINIMPI_{option.upper()}", value)
                self.assertRegex(result.stderr, f"MPI_Init_thread: MINIMPI_{option.upper()} is .*{text}")
        self.fails(mpiexec("--profile", "p.html", "true"), 2, "--profile=p.html")
        self.assertIn("a file each", self.launch(1, "signal", "--profile=a.json", "--trace", "./a.json").stderr)
        self.assertEqual(self.files(), ["folder.json", "link.json"])

    def test_paths_are_those_of_mpiexec(self) -> None:
        self.succeeds(self.launch(1, "nothing", "-wdir", "/", "--profile=p.html"))
        self.assertEqual(self.files(), ["p.html"])

    def test_a_limit_on_files_ends_the_trace(self) -> None:
        (self.folder / "t.json").touch(0o600)
        result = run(*self.command(2, ["--trace", "t.json"], [PLANTED, "flood"]), cwd=self.folder,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20 << 20, 20 << 20)))
        self.succeeds(result)
        self.assertIn("the job goes on: it has reached the limit on the size of files", result.stderr)
        self.assertGreater(len(self.events("X")), 10000)
        self.assertEqual((self.files(), (self.folder / "t.json").stat().st_mode & 0o777), (["t.json"], 0o600))

    def test_a_file_is_replaced_only_by_a_whole_one(self) -> None:
        page = self.folder / "p.html"
        records = subprocess.run([BUILD / "tests/diagnosis/profile/synthetic", page], capture_output=True, check=True)
        for size, is_replaced in (len(records.stdout) // 2, False), (len(records.stdout), True):
            page.write_text("earlier", encoding="utf-8")
            subprocess.run([BUILD / "tools/profile/minimpi-profile"], input=records.stdout[:size], check=True,
                           capture_output=True)
            self.assertEqual((self.files(), page.read_text(encoding="utf-8") != "earlier"), (["p.html"], is_replaced))

    def test_a_failure_of_the_output_keeps_the_profile(self) -> None:
        result = run("sh", "-c", '"$@" >/dev/full', "sh",
                     *self.command(1, ["--profile=p.json"], ["sh", "-c", "$0 nothing; echo text", PLANTED]),
                     cwd=self.folder)
        self.fails(result, 1, "No space left")
        self.assertEqual(self.load("p.json")["size"], 1)

    def test_a_second_job_of_one_launch_has_its_own_file(self) -> None:
        result = mpiexec("--profile=p.json", "sh", "-c", "$0 control; $0 nothing", PLANTED, cwd=self.folder)
        self.succeeds(result)
        self.assertEqual(len(self.files()), 2)
        self.assertIn(place_of("shift"), (self.folder / "p.json").read_text(encoding="utf-8"))


if __name__ == "__main__":
    del Checks
    main()
