"""The plots of bench/compare put each figure where their axes say it is."""
from xml.etree import ElementTree

import plot
from launching import Case, main

FIGURES: plot.Figures = {
    "pingpong/4M": {"minimpi": 1e5, "a<b": float("inf")},
    "pingpong/16": {"minimpi": 100, "a<b": 300},
    "pingpong/1K": {"minimpi": 1000},
    "bandwidth/1K": {"minimpi": 512, "a<b": 256},
    "bandwidth/1M": {"minimpi": 1 << 17},
    "barrier": {"minimpi": 1},
}


class Plots(Case):
    def reads(self, name: str, expected: dict[str, list[tuple[str, str]]]) -> None:
        """Each library's points lie at the ticks with these labels."""
        kind = plot.PLOTS[name]
        picture = ElementTree.fromstring(plot.draw(kind, plot.curves_of(kind, FIGURES), "a & b"))
        labels = picture.findall("{*}text")
        sizes = {float(label.attrib["x"]): label.text for label in labels if label.get("text-anchor") == "middle"}
        values = {float(label.attrib["y"]): label.text for label in labels if label.get("text-anchor") == "end"}
        found = {}
        for line, *_, legend in picture.findall("{*}g"):
            points = [point.split(",") for point in line.attrib["points"].split()]
            found[legend.text] = [(sizes[float(x)], values[float(y)]) for x, y in points]
        self.assertEqual(found, expected)

    def test_latency(self) -> None:
        self.reads("latency", {"minimpi": [("16 B", "0.1"), ("1 KiB", "1"), ("4 MiB", "100")],
                               "a<b": [("16 B", "0.3")]})

    def test_bandwidth(self) -> None:
        self.reads("bandwidth", {"minimpi": [("1 KiB", "2"), ("1 MiB", "8")], "a<b": [("1 KiB", "4")]})

    def test_one_point(self) -> None:
        for kind in plot.PLOTS.values():
            ElementTree.fromstring(plot.draw(kind, {"minimpi": [(8, 1.0)]}, ""))

    def test_placements_are_never_mixed(self) -> None:
        kind = plot.PLOTS["latency"]
        placements: dict[float, plot.Figures] = {0.0: {}, 50.0: {"pingpong/64": {"minimpi": 1.0}}, 230.0: FIGURES}
        self.assertEqual(plot.fullest_placement(kind, placements), (230, plot.curves_of(kind, FIGURES)))


main()
