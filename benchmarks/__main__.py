"""Race glmlite against each installed peer, and write the tables and chart that the docs show."""

import argparse
import re
from pathlib import Path

from benchmarks import fits, scaling, streaming, verbs
from benchmarks.contenders import CONTENDERS

DOCS = Path(__file__).parent.parent / "docs"
SECTIONS = ["fits", *verbs.SECTIONS, "scaling", "streaming"]


def measure(section: str, only: str, peers: list[str], write: bool) -> str:
    if section in verbs.SECTIONS:
        return verbs.table(section, only)
    if section == "scaling":
        return scaling.table()
    if section == "streaming":
        return streaming.table(only)
    chosen = [(kind, shape) for kind, shape in fits.WORKLOADS if only in f"{kind}, {shape}"]
    races = [fits.race(kind, shape, ["glmlite", *peers]) for kind, shape in chosen]
    if write:
        fits.chart(races, DOCS / "images" / "speed.png")
    return fits.tables(races)


def publish(section: str, table: str) -> None:
    page = DOCS / "benchmarks.md"
    between = re.compile(rf"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(
        between.sub(lambda found: f"{found[1]}\n{table}\n\n{found[2]}", page.read_text())
    )


def main() -> None:
    peers = list(CONTENDERS)[1:]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default all")
    parser.add_argument("-k", default="", help="only rows whose label has this text")
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    args = parser.parse_args()
    for section in args.sections:
        if section not in SECTIONS:
            parser.error(f"there is no section {section!r}")
    write = not args.k and args.peers == peers  # a partial run only prints
    for section in args.sections or SECTIONS:
        table = measure(section, args.k, args.peers, write)
        print(f"\n{table}\n", flush=True)
        if write:
            publish(section, table)


main()
