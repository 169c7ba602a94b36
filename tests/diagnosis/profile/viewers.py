"""The page in a browser, and the OTF2 archive in that library's own reader."""
import html
import json
import os
import re
import subprocess
from collections import Counter

from launching import BUILD, main, run
from recording import HOSTILE, Data, Recording

HELPER = BUILD / "tools/profile/minimpi-profile"
SYNTHETIC = BUILD / "tests/diagnosis/profile/synthetic"

# The page forbids scripts, so this goes into a copy that does not.
MEASURE = """<script>
const boxes = query => [...document.querySelectorAll(query)].map(element => element.getBoundingClientRect());
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const labels = boxes('svg text'), page = document.documentElement;
document.title = JSON.stringify({
    overflow: page.scrollWidth - page.clientWidth, height: page.scrollHeight, images: document.images.length,
    bars: boxes('#ranks g').map(box => box.width), cells: boxes('#matrix g').map(box => box.width),
    sizes: boxes('#sizes rect').length, text: document.body.innerText,
    tips: [...document.querySelectorAll('#ranks title')].map(tip => tip.textContent),
    collisions: labels.filter((a, i) => labels.some((b, k) => k < i && overlap(a, b))).length});
</script>"""


class Page(Recording):
    def view(self) -> Data:
        page = (self.folder / "p.html").read_text(encoding="utf-8")
        self.assertNotRegex(page, r"<(script|link|img|iframe)|url\(|href=")
        (self.folder / "measured.html").write_text(re.sub("<meta http-equiv.*", "", page) + MEASURE, encoding="utf-8")
        result = run(self.need("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                     "--disable-background-networking", "--disable-component-update", "--disable-sync",
                     *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={self.folder}/browser",
                     "--window-size=1200,900", "--dump-dom", (self.folder / "measured.html").as_uri())
        view: Data = json.loads(html.unescape(re.findall("<title>(.*?)</title>", self.succeeds(result))[0]))
        self.assertEqual((view["overflow"], view["collisions"], view["images"]), (0, 0, 0))
        return view

    def test_a_small_job(self) -> None:
        self.succeeds(self.launch(8, "halo", "--profile=p.html"))
        view = self.view()
        self.assertEqual((len(view["bars"]), len(view["cells"]), view["sizes"]), (8, 16, 1))
        self.assertIn("Rank 6 is late", view["text"])

    def test_a_thousand_ranks(self) -> None:
        with subprocess.Popen([SYNTHETIC, "p.html"], stdout=subprocess.PIPE) as records:
            self.succeeds(run(HELPER, stdin=records.stdout, cwd=self.folder))
        view = self.view()
        self.assertIn("Rank 617 is late", view["text"])
        self.assertTrue(any(tip.startswith("rank 617 on") for tip in view["tips"]))
        self.assertGreaterEqual(min(view["bars"] + view["cells"]), 2.5)
        self.assertLess(view["height"], 2000)
        self.assertLess((self.folder / "p.html").stat().st_size, 500000)

    def test_names_stay_text(self) -> None:
        self.succeeds(self.launch(1, "hostile", "--profile=p.html"))
        self.assertIn(HOSTILE, self.view()["text"])


class Archive(Recording):
    def read(self) -> list[list[str]]:
        result = run(self.need("otf2-print"), "--warnings-as-errors", self.folder / "t.otf2")
        self.assertEqual(result.stderr, "")
        return [line.split(None, 3) for line in self.succeeds(result).splitlines() if re.match(r"[A-Z_]+ +\d", line)]

    def setUp(self) -> None:
        super().setUp()
        self.need("otf2-print")

    def test_messages_and_collectives_agree(self) -> None:
        self.succeeds(self.launch(3, "counts", "--trace", "t.otf2"))
        self.assertEqual(self.files(), ["t", "t.def", "t.otf2"])
        events = self.read()
        kinds = Counter(event[0] for event in events)
        self.assertEqual(kinds.pop("ENTER"), kinds.pop("LEAVE"))
        self.assertEqual(kinds, {"MPI_SEND": 12, "MPI_ISEND": 15, "MPI_ISEND_COMPLETE": 15, "MPI_RECV": 6,
                                 "MPI_IRECV_REQUEST": 24, "MPI_IRECV": 21, "MPI_REQUEST_CANCELLED": 3,
                                 "MPI_COLLECTIVE_BEGIN": 15, "MPI_COLLECTIVE_END": 15})
        sent, received = [], []
        for kind, location, _, *rest in events:
            for other, message in re.findall(r"<(\d)>\), (Communicator: .* Length: \d+)", "".join(rest)):
                if kind.endswith("SEND"):
                    sent.append((location, other, message))
                elif kind.endswith("RECV"):
                    received.append((other, location, message))
        self.assertEqual(len(sent), 27)
        self.assertCountEqual(sent, received)

    def test_pauses_end_and_each_receive_has_its_send(self) -> None:
        self.succeeds(self.launch(2, "control", "--trace", "t.otf2"))
        events = self.read()
        for location, pauses in ("0", 1), ("1", 2):
            self.assertEqual([event[3] for event in events if event[:2] == ["MEASUREMENT_ON_OFF", location]],
                             ["Mode: OFF", "Mode: ON"] * pauses)
        self.assertEqual(sum(event[0] == "MPI_RECV" for event in events), 4)

    def test_an_earlier_archive_is_replaced(self) -> None:
        self.succeeds(self.launch(2, "threads", "--trace", "t.otf2"))
        self.assertEqual(len({event[1] for event in self.read()}), 4)
        self.assertNotEqual(self.launch(3, "abort", "--trace", "t.otf2").returncode, 0)
        self.assertEqual({event[1] for event in self.read()}, {"0", "1", "2"})
        self.assertEqual((self.files(), len(os.listdir(self.folder / "t"))), (["t", "t.def", "t.otf2"], 6))

    def test_other_files_are_left_alone(self) -> None:
        self.succeeds(self.launch(1, "nothing", "--trace", "v.otf2"))
        (self.folder / "t").mkdir()
        for name in "u.def", "v/notes":
            (self.folder / name).touch()
        for name in "tuv":
            self.fails(self.launch(1, "nothing", "--trace", f"{name}.otf2"), 2, "choose another name")


if __name__ == "__main__":
    main()
