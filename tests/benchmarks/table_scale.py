"""Times a sum over a long sheet, from the search to its cited rows: python -m tests.benchmarks.table_scale"""

import os
import random
import resource
import tempfile
import time
from pathlib import Path

from app import libraries
from app.research.actions import search, table
from app.research.shelf import Shelf

ROWS = 100_000
QUESTION = "How much is overdue on our invoices?"


def main(folder):
    os.environ["FOOTNOTE_HOME"] = str(folder / "home")
    chance = random.Random(1)
    rows = [
        (
            f"N{at}",
            f"Firm {chance.randint(1, 900)}",
            chance.randint(1, 9000),
            chance.choice(["paid", "overdue"]),
        )
        for at in range(ROWS)
    ]
    lines = ["Invoice,Customer,Amount,Status", *(",".join(map(str, row)) for row in rows)]
    (folder / "invoices.csv").write_text("\n".join(lines))
    began = time.process_time()
    libraries.add_library(folder / "invoices.csv", "sheet")
    added = time.process_time()
    with libraries.open_collection(["sheet"]) as collection:
        shelf = Shelf(collection, {})
        tables = table.tables_in(shelf, [match.excerpt for match in search.search(shelf, QUESTION, ())])
        table.table_action(tables, QUESTION, ())
        [figure] = table.query("invoices: sum Amount where Status = overdue", tables)
        cited = [shelf.citation(row) for row in figure.inputs]
    assert cited and all(cited) and figure.value == str(sum(row[2] for row in rows if row[3] == "overdue"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"Added in {added - began:.0f} s; summed in {time.process_time() - added:.0f} s; {peak} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
