"""Walks the table of mpiexec's options: each has its effect, has none, or is refused, as its row says."""
import os
import re
import shlex
import shutil
import sys

from jobs import DRY, JobCase, condensed
from launching import ACTOR, BUILD, HERE, MPIEXEC, main, run

sys.path.insert(0, str(HERE.parent.parent / "tools/man"))
from option_table import INTERNAL, PEERS, TOP, Option, read_options  # noqa: E402

OPTIONS = [option for option in read_options() if option.level != INTERNAL]
FILES = {
    "hosts": "a slots=2\nb slots=1\n", "ranks": "rank 0=localhost slot=1:1\n", "programs": "echo one\n-n 2 echo two\n",
    "tuning": "-x A=tuned\n", "pbs": "p\np\n",
}
SHOW_A = "sh -c 'echo A=$A B=$B'"
TWO = f"{SHOW_A} : {SHOW_A}"
SPEAK = "sh -c 'echo said; echo warned >&2'"
HYDRA = "--via mpiexec.hydra --show -host a true"
CYCLIC = ("-host a:2,b:2 " + DRY, "^a b a b")

# For the first spelling of each row that is done: its values, the rest of a command line, and what is then seen and
# otherwise is not. That is the sorted lines of standard output, standard error, the files in out/, and the status.
EFFECTS = {
    "-n": ("2", "echo x", "^x\nx\n"),
    "-wdir": ("/usr", "pwd : pwd", "^/.*\n/usr\nstderr"),
    "-gwdir": ("/usr", "pwd : pwd", "^/usr\n/usr\n"),
    "-path": ("/none:own", "true : true", "^own\nstderr"),
    "-gpath": ("own", "true : true", "^own\nown\n"),
    "-umask": ("057", "sh -c umask", "^0057"),
    "--abi": ("off", "printenv MINIMPI_ABI", "^off\n"),
    "--check": ("", "printenv MINIMPI_CHECK", "^on\n"),
    "--profile": ("", "printenv MINIMPI_PROFILE", "^on\n"),
    "--trace": ("t.json", "printenv MINIMPI_TRACE", "^/.*/t.json\n"),
    "-aps": ("", "printenv MINIMPI_PROFILE", "^on\n"),
    "-configfile": ("programs", "", "^one\ntwo\ntwo\n"),
    "-env": ("A new", TWO, "^A=a B=b\nA=new"),
    "-genv": ("A new", TWO, "^A=new B=b\nA=new"),
    "-x": ("A=new", TWO, "^A=new B=b\nA=new"),
    "--prepend-env": ("A[,] new", SHOW_A, "A=new,a "),
    "--append-env": ("A[:] new", SHOW_A, "A=a:new "),
    "-envnone": ("", TWO, "^A= B=\nA=a B=b"),
    "-envlist": ("C,B", TWO, "^A= B=b\nA=a B=b"),
    "-envexcl": ("C,B", TWO, "^A=a B=\nA=a B=b"),
    "-envall": ("", f"-genvnone {TWO}", "^A= B=\nA=a B=b"),
    "-genvnone": ("", TWO, "^A= B=\nA= B=\n"),
    "-genvlist": ("B", TWO, "^A= B=b\nA= B=b"),
    "-genvexcl": ("B*", TWO, "^A=a B=\nA=a B=\n"),
    "-genvall": ("", f"-genvnone @ {SHOW_A}", "A=a B=b"),
    "-gpus-per-proc": ("2", "-n 2 printenv CUDA_VISIBLE_DEVICES", "^0,1\n2,3\n"),
    "-usize": ("777", f"{ACTOR} init universe finalize", "^777"),
    "-host": ("a:2,b[1-2]", DRY, "^a a b1 b2"),
    "-hostfile": ("hosts", DRY, "^a a b"),
    "-ppn": ("2", f"-host a,b {DRY}", "^a a b b"),
    "-nolocal": ("", f"-host localhost,b {DRY}", "^b\n"),
    "--oversubscribe": ("", f"-n 2 --map-by slot:PE=6 {DRY}", "^0-11 0-7,12-15"),
    "--nooversubscribe": ("", f"-n 9 {DRY}", "9 ranks .* 8 slots"),
    "--via": ("srun", "--show true", "^/.*/srun "),
    "--show": ("", "-host a true", " -n 1 .*status 0"),
    "--bind-to": ("core:2", f"-n 2 {DRY}", "^0-3 4-7"),
    "--map-by": ("socket:PE=2", f"-n 2 {DRY}", "^0-3 8-11"),
    "--rank-by": ("fill", f"-n 3 --map-by socket --bind-to core {DRY}", "^0-1 2-3 8-9"),
    "--cpus-per-rank": ("3", f"-n 2 {DRY}", "^0-5 6-11"),
    "--cpu-set": ("1,6", f"-n 2 --bind-to core {DRY}", "^2-3 12-13"),
    "--use-hwthread-cpus": ("", f"-n 2 --cpus-per-rank 3 {DRY}", "^0-2 3-5"),
    "--rankfile": ("ranks", DRY, "^10-11"),
    "-membind": ("interleave:0", "head -1 /proc/self/numa_maps", "interleave:0|cannot set the memory policy"),
    "--report-bindings": ("", "--bind-to core true", r"stderr rank 0 \(true\) on \S+: processors 0-1 \(package 0, c"),
    "--display-map": ("", "--bind-to numa true", "^0-3"),
    "--display-allocation": ("", "-f hosts --do-not-launch true", "^a slots=2\nb slots=1\n"),
    "--do-not-launch": ("", "false", "status 0"),
    "--tag-output": ("", SPEAK, r"^\[0\] said\nstderr \[0\] warned"),
    "--timestamp-output": ("", SPEAK, r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3} said"),
    "-prepend-pattern": ("'%r/%p/%g/%t/%%/%s> '", "-n 2 echo x", r"\n1/0/0/\d+\.\d{6}/%/%s> x"),
    "-outfile-pattern": ("out/%r", f"-n 2 {SPEAK}", "^\nstderr warned\nwarned\nout/0 said\nout/1 said\n"),
    "-errfile-pattern": ("out/all", f"-n 2 {SPEAK}", "^said\nsaid\nstderr out/all warned\nwarned\n"),
    "--output-filename": ("out", SPEAK, "^said\n.*out/1/rank.0/stderr warned\nout/1/rank.0/stdout said\n"),
    "--merge-stderr-to-stdout": ("", SPEAK, "^said\nwarned\nstderr status"),
    "--stdin": ("1", "-n 2 sh -c 'echo $PMI_RANK $(cat)'", "^0\n1 typed"),
    "-print-all-exitcodes": ("", "-n 2 sh -c 'exit $((3 * PMI_RANK))'", "^Exit codes of ranks 0-1: 0,3\n"),
    "--timeout": ("0.01", "sh -c 'test -z \"$CONTROL\" && exec sleep 100'", "status 124"),
    "--grace": ("0", "sh -c 'test -z \"$CONTROL\" && sleep 100 &'", "the time of --grace is up"),
    "-h": ("", "true", "Usage: "),
    "-V": ("", "true", r"^mpiexec \(minimpi\) \d"),
    "--add-host": ("c", f"-f hosts {DRY}", "^a a b c"),
    "--add-hostfile": ("hosts", f"-host c {DRY}", "^c a a b"),
    "--default-hostfile": ("hosts", DRY, "^a a b"),
    "-rmk": ("pbs", DRY, "^p p"),
    "-perhost": ("2", f"-host a,b -n 6 {DRY}", "^a a b b a a"),
    "-order-nodes": ("ascending", f"-f hosts {DRY}", "^b a a"),
    "-rankmap": ("1,(0,2,2)", f"-host a,b {DRY}", "^b a a b b"),
    "-rr": ("", *CYCLIC),
    "--bynode": ("", *CYCLIC),
    "--byslot": ("", f"--bynode @ -host a:2,b:2 {DRY}", "^a a b b"),
    "--bycore": ("", f"-n 2 {DRY}", "^0-1 2-3"),
    "--bysocket": ("", f"-n 2 {DRY}", "^0-7 8-15"),
    "--pernode": ("", f"-f hosts {DRY}", "^a b\n"),
    "--npersocket": ("2", DRY, "^0-7 0-7 8-15 8-15\n"),
    "--ppr": ("1:numa", DRY, "^0-3 4-7 8-11 12-15\n"),
    "--bind-to-core": ("", f"-n 2 {DRY}", "^0-1 2-3"),
    "--bind-to-socket": ("", f"-n 2 {DRY}", "^0-7 8-15"),
    "--bind-to-none": ("", f"--map-by core -n 1 {DRY}", "^none"),
    "-cpu-bind": ("list:0-5,7:9", f"-n 3 {DRY}", "^0-5,7 9 0-5,7"),
    "-binding": ("'pin=1;cell=core;domain=numa'", f"-n 2 {DRY}", "^0-3 4-7"),
    "--display": ("alloc,map", "-f hosts --do-not-launch true", "a slots=2.*a a b|a a b.*a slots=2"),
    "--display-topo": ("", "true", "package:2 numa:4 l3cache:4 l2cache:8 l1cache:8 core:8 hwthread:16"),
    "--display-devel-map": ("", "true", "^none"),
    "--display-diffable-map": ("", "true", "^none"),
    "--display-devel-allocation": ("", "true", "^localhost slots=1"),
    "--output-proctable": ("", "sh -c 'echo $$'", r"^(\d+)\nrank 0 \(sh\) on \S+: process \1\n"),
    "--report-pid": ("out/pid", "sh -c 'cut -d\" \" -f4 /proc/$PPID/stat'", r"^(\d+)\n.*out/pid \1\n"),
    "--output": ("tag,merge,file=out/a,b:nocopy", SPEAK, r"^\nstderr out/a,b.0.out \[0\] said\n\[0\] warned\n"),
    "--xml": ("", "echo '<a>'", '<stdout rank="0">&#060;a&#062;&#010;</stdout>'),
    "--xml-file": ("out/x", "sh -c 'echo a >&2'", 'out/x <mpirun>\n<stderr rank="0">a&#010;</stderr>\n</mpirun>\n'),
    "--xterm": ("1!", "-n 2 echo x", "^x\nxterm -T rank 1 -hold -e /.*/echo x\n"),
    "--index-argv-by-rank": ("", "-n 2 sh -c 'echo $0'", "^sh-0\nsh-1"),
    "--report-child-jobs-separately": ("", f"{ACTOR} init spawn-failure finalize", "status 0$"),
    "--runtime-options": ("show-progress,timeout=1:00,donotlaunch", "false", "status 0"),
    "--forward-signals": ("SIGUSR1,12,tstp", "true", '"tstp", not HUP'),
    "--initial-errhandler": ("mpi_errors_return", "true", "not mpi_errors_are_fatal"),
    "-launcher": ("fork", "-host a,b echo x", "^x\nx\n"),
    "-launcher-exec": ("agent", HYDRA, "HYDRA_LAUNCHER_EXEC=agent"),
    "-bootstrap-exec-args": ("-q", HYDRA, "HYDRA_LAUNCHER_EXTRA_ARGS=-q"),
    "-localhost": ("me", "--show -host a true", "mpiexec.hydra -localhost me "),
    "-enable-x": ("", "--show -host a true", "mpiexec.hydra -enable-x "),
    "-iface": ("ib0", "printenv MINIMPI_TCP_INTERFACES FI_TCP_IFACE", "^ib0\nib0"),
    "--mca": ("pml ucx", "printenv MINIMPI_NETWORK", "^ucx"),
    "--prtemca": ("rmaps_default_mapping_policy numa", f"-n 2 {DRY}", "^0-3 4-7"),
    "--tune": ("tuning", SHOW_A, "A=tuned"),
    "mca:rmaps_base_mapping_policy": ("node", *CYCLIC),
    "mca:rmaps_base_ranking_policy": ("node", *CYCLIC),
    "mca:hwloc_base_binding_policy": ("numa", DRY, "^0-3"),
    "mca:rmaps": ("seq", f"-f hosts {DRY}", "^a b\n"),
    "mca:rmaps_base_oversubscribe": ("1", f"-n 2 --map-by slot:PE=6 {DRY}", "^0-11 "),
    "mca:rmaps_base_no_oversubscribe": ("true", f"-n 9 {DRY}", "8 slots"),
    "mca:rmaps_base_no_schedule_local": ("1", f"-host localhost,b {DRY}", "^b\n"),
    "mca:rmaps_base_display_map": ("1", "true", "^none"),
    "mca:hwloc_base_report_bindings": ("1", "true", "stderr rank 0 .* not bound"),
    "mca:hwloc_base_use_hwthreads_as_cpus": ("1", f"-n 1 --cpus-per-rank 3 {DRY}", "^0-2"),
    "mca:hwloc_base_cpu_set": ("1,6", DRY, "^2-3,12-13"),
    "mca:mpi_paffinity_alone": ("1", DRY, "^0-1"),
    "mca:orte_rankfile": ("ranks", DRY, "^10-11"),
    "mca:orte_default_hostfile": ("hosts", DRY, "^a a b"),
    "mca:orte_tag_output": ("1", "echo x", r"^\[0\] x"),
    "mca:orte_timestamp_output": ("1", "echo x", r"^\d{4}-.* x"),
    "mca:orte_output_filename": ("out", "echo x", "out/1/rank.0/stdout x"),
    "mca:iof_base_redirect_app_stderr_to_stdout": ("1", SPEAK, "^said\nwarned\n"),
    "mca:mca_base_env_list": ("'A=1;C;B=2'", SHOW_A, "A=1 B=2"),
    "mca:mca_base_envar_file_prefix": ("tuning", SHOW_A, "A=tuned"),
    "mca:plm_rsh_agent": ("agent", HYDRA, "OMPI_MCA_plm_rsh_agent=agent"),
    "mca:plm_rsh_args": ("-q", HYDRA, "OMPI_MCA_plm_rsh_args=-q"),
    "mca:pml": ("ofi,self", "--mca btl tcp printenv MINIMPI_NETWORK", "^ofi"),
    "mca:btl_tcp_if_include": ("a,10.0.0.0/8", "printenv MINIMPI_TCP_INTERFACES", "^a,10.0.0.0/8"),
    "mca:btl_tcp_if_exclude": ("lo,docker0", "printenv MINIMPI_TCP_INTERFACES", r"^\^lo,docker0"),
    "mca:mtl_ofi_provider_include": ("cxi", "printenv FI_PROVIDER", "^cxi"),
    "mca:plm*": ("v", HYDRA, r"OMPI_MCA_\w+=v "),
    "env:I_MPI_PIN": ("off", f"-genv I_MPI_PIN_DOMAIN core {DRY}", "^none"),
    "env:I_MPI_PIN_DOMAIN": ("omp", f"-n 2 -genv OMP_NUM_THREADS 3 {DRY}", "^0-2 3-5"),
    "env:I_MPI_PIN_PROCESSOR_LIST": ("4,1-2", f"-n 4 {DRY}", "^4 1 2 4"),
    "mca:orte_abort_on_non_zero_status": ("0", "true", "a rank that fails ends the job"),
    "env:I_MPI_PIN_CELL": ("unit", f"-n 2 {DRY}", "^0 1"),
    "env:I_MPI_PIN_ORDER": ("scatter", f"-n 3 -genv I_MPI_PIN_DOMAIN core {DRY}", "^0-1 8-9 2-3"),
    "env:I_MPI_PERHOST": ("2", f"-host a,b {DRY}", "^a a b b"),
    "env:I_MPI_FABRICS": ("shm:ofi", "printenv MINIMPI_NETWORK", "^ofi"),
    "env:I_MPI_HYDRA_IFACE": ("ib0", "printenv MINIMPI_TCP_INTERFACES", "^ib0"),
}


def written(spelling: str) -> str:
    return spelling.replace("mca:", "--mca ").replace("env:", "-genv ").replace("*", "x")


def with_any_values(option: Option, spelling: str) -> str:
    return " ".join([written(spelling), *("1" for _ in option.values)])


class Table(JobCase):
    def setUp(self) -> None:
        super().setUp()
        for name, content in FILES.items():
            self.write(name, content)
        self.script("own/true", "echo own")
        self.script("bin/xterm", 'echo xterm "$@"')
        self.environment |= {"A": "a", "B": "b"}

    def seen(self, option: str, rest: str, **variables: str) -> str:
        """The option goes first, or where the rest has an @."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        (self.folder / "out").mkdir()
        result = self.line(rest.replace("@", option) if "@" in rest else f"{option} {rest}", **variables)
        files = "".join(f"{path.relative_to(self.folder)} {path.read_text()}"
                        for path in sorted((self.folder / "out").rglob("*")) if path.is_file())
        lines = "\n".join(sorted(condensed(result.stdout).splitlines()))
        return f"{lines}\nstderr {result.stderr}{files}status {result.returncode}"

    def test_what_is_done_has_its_effect(self) -> None:
        done = [option for option in OPTIONS if option.kind == "done"]
        self.assertCountEqual([option.spellings[0] for option in done], EFFECTS)
        for option in done:
            values, rest, effect = EFFECTS[option.spellings[0]]
            batch = {"SLURM_JOB_NODELIST": "s", "PBS_NODEFILE": "pbs"} if option.spellings == ["-rmk"] else {}
            pattern = re.compile(effect, re.DOTALL)
            with self.subTest(f"without {option.spellings[0]}"):
                self.assertNotRegex(self.seen("", rest, CONTROL="1", **batch), pattern)
            for spelling in option.spellings:
                with self.subTest(spelling):
                    self.assertRegex(self.seen(f"{written(spelling)} {values}", rest, **batch), pattern)

    def test_what_has_no_meaning_changes_nothing(self) -> None:
        words = " ".join(with_any_values(option, spelling) for option in OPTIONS if option.kind == "harmless"
                         for spelling in option.spellings)
        probe = "-n 2 sh -c 'env | grep -v ^PMI_MINIMPI=; pwd; grep Cpus_allowed: /proc/self/status; cat'"
        self.assertEqual(self.seen(f"{words} --mca btl ^openib --mca coll_hcoll_enable 0", probe), self.seen("", probe))

    def test_what_is_refused_names_the_nearest_thing(self) -> None:
        for option in OPTIONS:
            for spelling in option.spellings if option.kind in ("refused", "tooling") else []:
                with self.subTest(spelling):
                    self.refuses(with_any_values(option, spelling), "is not supported: " + option.text)

    def test_the_networks_are_real_settings(self) -> None:
        result = self.line(f"-n 2 --mca btl tcp,self -iface lo -x MINIMPI_SHM=off {ACTOR} init greet finalize")
        self.prints(result, ["0 of 2", "1 of 2"])
        result = self.line(f"-n 2 --mca btl tcp,self -iface absent0 -x MINIMPI_SHM=off {ACTOR} init")
        self.assertIn('MINIMPI_TCP_INTERFACES is "absent0"', result.stderr)

    def test_an_unknown_option_names_the_nearest(self) -> None:
        for typed, nearest in [("--bind-too", "--bind-to"), ("--oversubscibe", "--oversubscribe"), ("-NP", "-np"),
                               ("--host-file=x", "-hostfile"), ("--report-b", "--report-bindings"),
                               ("--tag_output", "--tag-output")]:
            self.refuses(typed, f"unknown option {typed}; the nearest is {nearest},")
        self.refuses("\u2013np 2", "typographic dash")

    def test_an_exported_name_is_inherited_in_any_case(self) -> None:
        show = ["sh", "-c", "echo $HOME"]
        for options in ["-genvnone"], ["-genvlist", "PATH"], ["-envnone"], ["-genvexcl", "HOME"]:
            self.prints(run(MPIEXEC, *options, "-x", "HOME", *show), [os.environ["HOME"]])
        self.prints(run(MPIEXEC, "-genvnone", *show, ":", "-x", "HOME", *show), ["", os.environ["HOME"]])

    def test_the_allocation_has_the_hosts_of_every_program(self) -> None:
        options = "--display-allocation --do-not-launch -H a -n 1 true : -n 1 true : -H b true"
        self.assertRegex(self.succeeds(run(MPIEXEC, *options.split())), "^a slots=1\nb slots=1\n")

    def test_each_tool_has_a_manual(self) -> None:
        for name in "mpicc", "minimpi-bench", "minimpi-check", "minimpi-info", "minimpi-run", "minimpi-where":
            self.assertRegex((BUILD / f"tools/man/{name}.1").read_text(encoding="utf-8"),
                             r"\.SH SYNOPSIS\n[^.].*\n\.SH DESCRIPTION\n[^.]")

    def test_most_of_each_peer_is_taken(self) -> None:
        for peer in PEERS:
            kinds = [option.kind for option in OPTIONS if peer in option.peers and option.kind != "tooling"]
            self.assertLess(10 * kinds.count("refused"), len(kinds), peer)

    def test_help_manuals_and_docs_have_every_row(self) -> None:
        everything = self.succeeds(run(MPIEXEC, "--help", "all"))
        manual = (BUILD / "tools/man/mpiexec.1").read_text(encoding="utf-8").replace("\\-", "-")
        for option in OPTIONS:
            self.assertIn(option.heading, everything)
            self.assertIn(option.heading, manual)
        self.assertTrue(self.succeeds(run(sys.executable, TOP / "tools/man/render", "--docs")) ==
                        (TOP / "docs/mpiexec-options.md").read_text(encoding="utf-8"),
                        "run: tools/man/render --docs > docs/mpiexec-options.md")

    def test_the_manual_has_every_setting(self) -> None:
        manual = (BUILD / "tools/man/minimpi-settings.7").read_text(encoding="utf-8")
        table = (TOP / "progress/settings.c").read_text(encoding="utf-8")
        self.assertEqual(re.findall(r"\\fBMINIMPI_(\w+)", manual), re.findall(r'{PREFIX "(\w+)"', table))

    def test_completion(self) -> None:
        for line, expected in [("mpiexec -n 2 --bind-to n", ["none", "numa"]), ("mpiexec --tag", ["--tag-output"]),
                               ("mpiexec -f ho", ["hosts"]), ("mpiexec -genv A b xter", ["xterm"]),
                               ("mpiexec -env A=b --map-by ppr:1:numa true tu", ["tuning"]),
                               ("mpiexec true : -wdir o", ["own"])]:
            script = (f"source {shlex.quote(str(BUILD / 'tools/man/mpiexec'))}; COMP_LINE=$1 COMP_POINT=${{#1}}; "
                      '_minimpi_mpiexec; printf "%s\\n" "${COMPREPLY[@]}" | sort -u')
            self.prints(run(self.need("bash"), "-c", script, "bash", line, cwd=self.folder, env=self.environment),
                        expected)


main()
