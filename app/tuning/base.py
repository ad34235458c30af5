"""The model that is tuned: a Llama checkpoint, from the catalog or from the user's own folder."""

from dataclasses import dataclass
from pathlib import Path

from app.errors import FootnoteError
from app.model_setup import language_models
from app.system.home import home
from app.system.progress import Confirm, Report, format_size
from models.adapter import checkpoint_digest
from models.catalog import CatalogModel, catalog


@dataclass(frozen=True)
class Base:
    name: str
    checkpoint: Path
    digest: str

    @property
    def entry(self) -> CatalogModel | None:
        return _published(self.digest)

    @property
    def quantization(self) -> str:
        return self.entry.quantization if self.entry else "Q8_0"

    def untuned(self, report: Report) -> str:
        """What `--model` calls it: its name where it is installed, else a file that is built once."""
        if (
            self.entry
            and (installed := language_models.store().find(self.entry.name))
            and installed.path.exists()
        ):
            return installed.name
        path = _folder() / self.digest[:12] / f"{self.name}.gguf"
        if not path.exists():
            language_models.convert_model(self.checkpoint, path, self.quantization, report)
        return str(path)


def find_base(name: str, confirm: Confirm, report: Report) -> Base:
    """A folder that holds a catalog model's weights counts as that model."""
    tunable = {entry.name: entry for entry in catalog().values() if entry.quantization and not entry.adapter}
    if entry := tunable.get(name):
        checkpoint = _folder() / name
        if not all((checkpoint / file.name).exists() for file in entry.files):
            size = format_size(entry.download_size)
            if not confirm(f"Download the weights of {name} ({size}, {entry.licence}) from huggingface.co?"):
                raise FootnoteError(
                    f"Training needs the original weights of {name}. Add --yes to download them ({size})."
                )
            language_models.fetch_files(entry, checkpoint, report)
    else:
        checkpoint = Path(name).expanduser().resolve()
    if not any(checkpoint.glob("*.safetensors")):
        raise FootnoteError(
            f"{name} is no checkpoint. Give a folder of .safetensors, or one of: {', '.join(tunable)}."
        )
    digest = checkpoint_digest(checkpoint)
    return Base(known.name if (known := _published(digest)) else checkpoint.name, checkpoint, digest)


def _published(digest: str) -> CatalogModel | None:
    plain = (entry for entry in catalog().values() if not entry.adapter)
    return next((entry for entry in plain if any(file.sha256 == digest for file in entry.files)), None)


def _folder() -> Path:
    return home() / "tuning" / "bases"
