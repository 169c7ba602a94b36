"""Reads tools/launch/options/table.txt, which explains its own form."""
import re
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent.parent
TABLE = TOP / "tools/launch/options/table.txt"
PEERS = {"4": "Open MPI 4", "5": "Open MPI 5", "H": "Hydra", "I": "Intel MPI"}
COMMON, FURTHER, INTERNAL = 1, 2, 3


@dataclass
class Option:
    spellings: list[str]
    values: list[str]
    peers: str
    action: str
    is_repeated: bool
    text: str
    section: str
    level: int

    @property
    def kind(self) -> str:
        return self.action if self.action in ("harmless", "refused", "tooling") else "done"

    @property
    def is_parameter(self) -> bool:
        return not self.spellings[0].startswith("-")

    @property
    def meaning(self) -> str:
        return self.action.removeprefix("as ") if self.action.startswith("as ") else ""

    @property
    def heading(self) -> str:
        names = ", ".join(re.sub("^env:", "", re.sub("^mca:", "--mca ", name)) for name in self.spellings)
        return " ".join([names, *("1" if value == "IF" else value for value in self.values)])

    @property
    def description(self) -> str:
        return self.text or "means " + re.sub(r"\$(\d)", lambda mark: self.values[int(mark[1]) - 1], self.meaning)


def parse_row(line: str, section: str, level: int) -> Option:
    usage, peers, action, text = (column.strip() for column in line.split("|"))
    words = usage.split()
    count = 1 + next(index for index, word in enumerate(words) if not word.endswith(","))
    option = Option([word.rstrip(",") for word in words[:count]], words[count:], peers, action.removeprefix("each "),
                    action.startswith("each "), text, section, level)
    if not set(peers) <= set(PEERS) or not (text or option.meaning) or len(option.values) > 2:
        raise ValueError("it has an unknown peer, no text, or more than two values")
    return option


def read_options() -> list[Option]:
    options: list[Option] = []
    section, level, seen = "", 0, set()
    for number, line in enumerate(TABLE.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("="):
            marks, section = line.split(" ", 1)
            level = len(marks)
        elif line and not line.startswith("#"):
            try:
                options.append(parse_row(line, section, level))
                for name in (spelling.lstrip("-") for spelling in options[-1].spellings):
                    if name in seen:
                        raise ValueError(f"{name} has a row already")
                    seen.add(name)
            except (ValueError, StopIteration) as problem:
                raise SystemExit(f"{TABLE}:{number}: bad row: {problem}") from None
    return options


def sections(options: list[Option], *levels: int) -> dict[str, list[Option]]:
    grouped: dict[str, list[Option]] = {}
    for option in options:
        if option.level in levels:
            grouped.setdefault(option.section, []).append(option)
    return grouped
