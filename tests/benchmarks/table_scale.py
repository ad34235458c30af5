"""Times `footnote table` over a long sheet: python -m tests.benchmarks.table_scale [ROWS...]

Each query runs in a new process, so the time includes its start.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

QUERIES = ["sum Amount where Status = overdue", "sum Amount by month of Date", "max Amount by Customer"]


def run(*arguments):
    """The output, the processor's seconds and the peak memory in MB."""
    child = subprocess.Popen([sys.executable, "-m", "app", *arguments], stdout=subprocess.PIPE)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    assert not status, arguments
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def measure(folder, count):
    os.environ["FOOTNOTE_HOME"] = str(folder)
    (folder / "settings.json").write_text('{"offline": true}')
    chance, overdue = random.Random(1), 0
    with (folder / "invoices.csv").open("w") as file:
        print("Invoice,Date,Customer,Amount,Status", file=file)
        for at in range(count):
            day, cents = date(2031, 1, 1) + timedelta(chance.randrange(700)), chance.randint(-90_000, 900_000)
            status = chance.choice(["paid", "overdue"])
            print(f"N{at},{day},Firm {chance.randint(1, 900)},{cents / 100:.2f},{status}", file=file)
            overdue += cents * (status == "overdue")
    _, seconds, peak = run("library", "add", str(folder / "invoices.csv"), "--yes")
    print(f"{count:,} rows: added in {seconds:.1f} s, {peak} MB")
    for query in QUERIES:
        output, seconds, peak = run("table", "invoices", query, "--json")
        assert query != QUERIES[0] or json.loads(output)["results"][0]["value"] == overdue / 100
        print(f"  {query}: {seconds:.2f} s, {peak} MB")


if __name__ == "__main__":
    for rows in map(int, sys.argv[1:] or [10_000, 100_000]):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), rows)
