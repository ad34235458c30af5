import json
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from app.model_setup import language_models
from app.system.progress import ignore
from app.tuning.trajectories import changed_formats
from models import adapter as adapters
from models.adapter import FILE_NAME, SHIPPED, Adapter, Provenance, checkpoint_digest, read_adapter
from models.catalog import catalog
from models.convert import convert
from models.engine import Engine, EngineOptions
from models.errors import ModelError
from models.tuning.samples import Sample, as_tree
from tests.tiny_checkpoint import WIDTH, needs_torch, write_checkpoint

MODULE = "model.layers.1.self_attn.q_proj"


def some_adapter(digest="digest"):
    random = np.random.default_rng(0)
    weights = {
        f"{MODULE}.lora_A": random.normal(size=(4, WIDTH)),
        f"{MODULE}.lora_B": random.normal(size=(WIDTH, 4)),
    }
    return Adapter(Provenance("tiny", digest, {"question": "format"}, {"data": 3}), weights)


def test_it_is_stored_in_half_precision_with_its_provenance(tmp_path):
    some_adapter().write(tmp_path)
    adapter = read_adapter(tmp_path)
    assert (adapter.provenance, adapter.rank) == (some_adapter().provenance, 4)
    assert {values.dtype for values in load_file(tmp_path / FILE_NAME).values()} == {np.dtype(np.float16)}
    assert np.allclose(
        adapter.weight_change(f"{MODULE}.weight"), some_adapter().weight_change(f"{MODULE}.weight"), atol=0.02
    )
    assert not adapter.changes("model.norm.weight")


def test_missing_cut_foreign_and_newer_files_are_refused(tmp_path):
    path = tmp_path / FILE_NAME
    with pytest.raises(ModelError, match="holds no"):
        read_adapter(tmp_path)
    some_adapter().write(tmp_path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ModelError, match="damaged"):
        read_adapter(tmp_path)
    for metadata, cause in [
        (None, "not Footnote's"),
        ({"footnote": json.dumps({"format_version": 99})}, "newer"),
    ]:
        save_file({"w": np.zeros(2)}, path, metadata)
        with pytest.raises(ModelError, match=cause):
            read_adapter(tmp_path)


def test_a_catalog_model_is_built_with_its_adapter_and_only_on_its_own_base(tmp_path, monkeypatch):
    def fetch(entry, folder, report):
        if not folder.exists():
            write_checkpoint(folder)

    checkpoint = write_checkpoint(tmp_path / "tiny")
    entry = replace(catalog()["smollm2-135m"], name="shipped", adapter="ours")
    monkeypatch.setitem(catalog(), "shipped", entry)
    monkeypatch.setattr(adapters, "SHIPPED", tmp_path)
    monkeypatch.setattr(language_models, "fetch_files", fetch)
    some_adapter().write(tmp_path / "ours")
    with pytest.raises(ModelError, match="other weights"):
        language_models.get_model("shipped", lambda question: True, ignore)
    some_adapter(checkpoint_digest(checkpoint)).write(tmp_path / "ours")
    model = language_models.get_model("shipped", lambda question: True, ignore)
    convert(checkpoint, tmp_path / "plain.gguf", "Q8_0")
    assert not np.allclose(
        logits(model.path, [5, 6, 7]), logits(tmp_path / "plain.gguf", [5, 6, 7]), atol=0.1
    )


@needs_torch
@pytest.mark.slow
def test_the_merged_model_has_the_loss_that_the_trainer_reached(tmp_path):
    from models.tuning.trainer import Trainer

    checkpoint, sample = write_checkpoint(tmp_path / "tiny"), Sample()
    sample.extend(list(range(300, 320)))
    sample.extend([400], is_learnt=True)
    trainer = Trainer(checkpoint, rank=4, seed=0, threads=1)
    before, *_ = [trainer.learn([sample], 0.002) for _ in range(4)]
    after = trainer.learn([sample], 0.0)
    assert not any(".layers.0." in name for name in trainer.weights())
    Adapter(some_adapter().provenance, trainer.weights()).write(tmp_path)
    convert(checkpoint, tmp_path / "tuned.gguf", "Q8_0", adapter=read_adapter(tmp_path))
    row = logits(tmp_path / "tuned.gguf", sample.tokens[:-1])
    assert after < before - 1
    assert np.logaddexp.reduce(row) - row[400] == pytest.approx(after, abs=0.1)


@needs_torch
@pytest.mark.slow
def test_samples_that_share_an_opening_keep_the_loss_that_each_has_alone(tmp_path):
    from models.tuning.trainer import Trainer

    trainer = Trainer(write_checkpoint(tmp_path / "tiny"), rank=4, seed=0, threads=1)
    opening = [300 + at % 50 for at in range(150)]
    endings = [(360, 361, 362), (360, 361, 363, 364), (370, 371), (360, 365, 366)]
    samples = [Sample([*opening, *own], [False] * (149 + len(own)) + [True]) for own in endings]
    assert len(as_tree(samples).tokens) == 155
    alone = [trainer.learn([sample], 0.0) for sample in samples]
    assert trainer.learn(samples, 0.0) == pytest.approx(np.mean(alone), abs=0.02)


def test_shipped_adapters_fit_todays_prompts_and_their_catalog_entries():
    """After a change of format, collect and train again. docs/tuning.md has the commands."""
    entries = [entry for entry in catalog().values() if entry.adapter]
    assert {entry.adapter for entry in entries} == {
        path.parent.name for path in SHIPPED.glob(f"*/{FILE_NAME}")
    }
    for entry in entries:
        folder = SHIPPED / entry.adapter
        provenance = read_adapter(folder).provenance
        assert changed_formats(provenance.prompt_formats) == []
        assert provenance.base_digest in {file.sha256 for file in entry.files}
        assert (folder / "README.md").is_file()
        assert (folder / FILE_NAME).stat().st_size < 20_000_000


def logits(path, tokens):
    engine = Engine(path, EngineOptions(2048, 1, 0), path.parent / "states")
    try:
        return engine.read(tokens).copy()
    finally:
        engine.close()
