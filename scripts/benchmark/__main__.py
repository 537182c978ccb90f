"""The command line of scripts/bench."""

import argparse
import fnmatch
import subprocess
import sys
import textwrap

from benchmark import growth, harness, programs, verdicts
from benchmark.measure import ROOT, print_table

TABLES = [*programs.TABLES, *verdicts.TABLES, *growth.TABLES, *harness.TABLES]


def main() -> int:
    names = [name for table in TABLES for name in table.rows]
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description="Times assay beside its peers. Exits 1 if a result is wrong or a target is missed.",
        epilog=textwrap.fill("rows: " + " ".join(names), break_on_hyphens=False, subsequent_indent="  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("rows", nargs="*", default=["*"], metavar="ROW", help="a name, or a pattern such as 'speed/*'")
    parser.add_argument("--no-build", action="store_true", help="use build/assay as it is")
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no row matches '{pattern}'; see scripts/bench --help")
    if not arguments.no_build:
        subprocess.run([ROOT / "scripts/build"], check=True)
    chosen = {name for pattern in arguments.rows for name in fnmatch.filter(names, pattern)}
    met = True
    for table in TABLES:
        if rows := [name for name in table.rows if name in chosen]:
            met &= print_table(table, rows)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
