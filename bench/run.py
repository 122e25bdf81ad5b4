"""run.py [CASE...]: runs the files in cases/, or the named ones, and prints a table for each."""

import contextlib
import runpy
import sys
import tempfile
from pathlib import Path

from harness import Bench, Skip


def main(wanted: list[str]) -> int:
    cases = {path.stem: path for path in sorted((Path(__file__).resolve().parent / "cases").glob("*.py"))}
    for name in wanted:
        if name not in cases:
            print(f"bench: no case '{name}'; there are {', '.join(cases)}", file=sys.stderr)
            return 2
    bench = Bench()
    for name in wanted or cases:
        print(f"\n## {name}\n\n| Work | ringside | Peer | Ratio | Goal |\n|---|---|---|---|---|", flush=True)
        with tempfile.TemporaryDirectory(prefix="ringside-bench-") as scratch, contextlib.chdir(scratch):
            try:
                runpy.run_path(str(cases[name]))["run"](bench)
            except Skip as reason:
                print(f"\nskipped: {reason}")
    print(f"\nShort of its goal: {'; '.join(bench.short) or 'nothing'}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
