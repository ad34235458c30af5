"""The model card that lies beside an adapter."""

import json
from dataclasses import asdict

from app.system.home import write_atomically
from app.tuning.workspace import Recipe, Workspace
from models.adapter import Provenance
from models.catalog import catalog

_SCORES = "\n## Scores\n"
_TABLE = (
    "\n| Data | Items | Score | Model | Trajectories | % (95% interval) | Seconds an item |\n"
    + "|---" * 7
    + "|\n"
)


def write_card(workspace: Workspace, provenance: Provenance, recipe: Recipe) -> None:
    entry = catalog().get(provenance.base)
    options = (
        f"--{name.replace('_', '-')} {value:g}" for name, value in asdict(recipe).items() if value is not None
    )
    lines = [
        f"# {workspace.name}\n",
        f"A LoRA adapter that teaches {provenance.base} Footnote's steps. It was trained on "
        f"{provenance.count:,} trajectories ({provenance.tokens:,} tokens) "
        f"for {provenance.seconds / 60:.0f} minutes.\n",
        f"    footnote tune train {workspace.name} FILE... --base {provenance.base} {' '.join(options)}\n",
        "| Source | Trajectories |\n|---|---|",
        *(f"| {source} | {count:,} |" for source, count in provenance.trajectories.items()),
        f"\nLicence: that of the base model{f' ({entry.licence})' if entry else ''}, "
        "and the terms of the data above.\n",
        f"Prompt formats: `{json.dumps(provenance.prompt_formats)}`",
    ]
    workspace.adapter.mkdir(exist_ok=True)
    write_atomically(workspace.adapter / "README.md", "\n".join(lines) + "\n")


def add_scores(workspace: Workspace, data: str, rows: list[list[str]]) -> None:
    """They take the place of earlier scores on the same data."""
    path = workspace.adapter / "README.md"
    card, _, table = (path.read_text(encoding="utf-8") if path.exists() else "").partition(_SCORES)
    kept = [line for line in table.removeprefix(_TABLE).splitlines() if not line.startswith(f"| {data} |")]
    added = [f"| {' | '.join([data, *row])} |" for row in rows]
    write_atomically(path, card + _SCORES + _TABLE + "".join(f"{line}\n" for line in kept + added))
