"""A converted checker against its original: python -m tests.benchmarks.checker_conversion CHECKPOINT [FOLDER]

CHECKPOINT is the publisher's folder, with its config.json. FOLDER holds the converted model, and is made
if it is not there. It needs the extra `tune`. Eight bits differ a little, and a wrong graph much.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import tokenizers
import torch
import transformers

from app.research.check.support import premise
from app.research.check.verdict import FOLLOWS_FROM
from knowledge_base.neural.convert_deberta import convert_deberta
from knowledge_base.neural.entailment import Entailment
from knowledge_base.neural.network import Network
from tests.benchmarks.checker_pairs import invented_pairs

# Beyond 128 tokens, distances share their buckets.
LONG = " ".join(f"Room {at} has {at + 20} chairs and a desk." for at in range(20))
PAIRS = [
    *((premise(pair.quotes), pair.statement) for pair in invented_pairs(20, seed=1)),
    (f"Dogs are not allowed. {LONG}", "Dogs are allowed."),
    (f"Dogs are not allowed. {LONG}", "Room 3 has 23 chairs."),
    ("Hunde sind nicht erlaubt.", "Hunde sind erlaubt."),
    ("Die Miete beträgt 900 Euro im Monat.", "Die Wohnung kostet monatlich 900 Euro."),
    ("The warranty lasts two years.", "Die Garantie gilt zwei Jahre."),
    ("The warranty lasts two years.", "La garantía dura cinco años."),
    ("Le bail prend fin le 4 mai.", "The lease ends in May."),
    ("北京是中国的首都。", "中国的首都是上海。"),
]


def main(checkpoint, folder):
    if not folder.exists():
        convert_deberta(checkpoint / "model.safetensors", checkpoint / "tokenizer.json", folder)
    converted = Entailment(Network(folder))
    tokenizer = tokenizers.Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    tokenizer.no_padding()
    original = transformers.AutoModelForSequenceClassification.from_pretrained(
        checkpoint, dtype=torch.float32
    )
    assert list(original.config.id2label.values()) == ["entailment", "neutral", "contradiction"]
    with torch.inference_mode():
        logits = [original(torch.tensor([tokenizer.encode(*pair).ids])).logits[0] for pair in PAIRS]
    theirs = torch.stack(logits).softmax(-1).numpy()
    ours = np.array([converted.judge(*pair) for pair in PAIRS])
    gaps = np.abs(ours - theirs).max(axis=1)
    same_side = (ours[:, 0] >= FOLLOWS_FROM) == (theirs[:, 0] >= FOLLOWS_FROM)
    print(f"The same label: {(ours.argmax(1) == theirs.argmax(1)).sum()} of {len(PAIRS)}")
    print(f"The same side of {FOLLOWS_FROM}: {same_side.sum()} of {len(PAIRS)}")
    print(f"Difference in probability: median {np.median(gaps):.4f}, mean {gaps.mean():.4f}. The largest:")
    for at in np.argsort(-gaps)[:5]:
        print(f"{gaps[at]:.3f} {PAIRS[at][1]} {ours[at].round(2)}, in the original {theirs[at].round(2)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("folder", type=Path, nargs="?")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.checkpoint, arguments.folder or Path(scratch) / "converted")
