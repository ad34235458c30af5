"""A converted model against its original: python tests/benchmarks/conversion.py CHECKPOINT MODEL.gguf

It needs the extra `tune`. Quantization gives a small divergence, and a wrong layout a large one.
"""

import argparse
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import tokenizers
import torch
import transformers

from models.engine import Engine, EngineOptions

TEXTS = {
    "English": "The lighthouse keeper's daughter didn't sleep that night; "
    "she watched the ships until dawn came.",
    "accents": "Émile Zola né à Paris, Dvořák, Łódź, São Paulo, Ærøskøbing, naïve façade, Straße, Nguyễn Du.",
    "digits": "On 14 July 1789, 3,141.59 km² cost $1,000,000 (12.5%); call 020-7946-0018 at 23:59, or ٣٤ ½.",
    "Hebrew": "ירושלים היא עיר עתיקה. בְּרֵאשִׁית נכתב הספר בשנת 1948, והוא תורגם לעשרים שפות.",
    "Chinese": "北京是中国的首都，有三千多年的历史。长城全长超过两万公里。東京は日本の首都です。",
    "code": 'def area(r: float) -> float:\n\t"""πr²"""\n    return 3.14 * r ** 2  # ok\n\n\n'
    'x = {"a": [1, 2]}\r\n',
    "spaces": "  two   spaces\u00a0and\u2003others \n \n🙂👩‍🔬 I'LL we've 'tis  1  22 end  ",
}
CHAT = [
    {"role": "system", "content": "Answer briefly."},
    {"role": "user", "content": "Who wrote Frankenstein?"},
    {"role": "assistant", "content": "Mary Shelley wrote it."},
    {"role": "user", "content": "When?"},
]


def chat_tokens(tokenizer) -> list[int]:
    closers = [
        tokenizer.after_instructions,
        tokenizer.after_user,
        tokenizer.after_assistant,
        tokenizer.after_user,
    ]
    parts = (
        tokenizer.vocabulary.tokenize(turn["content"]) + end for turn, end in zip(CHAT, closers, strict=True)
    )
    return tokenizer.opening + [token for part in parts for token in part]


def logits_after_each(engine: Engine, tokens: list[int]) -> torch.Tensor:
    first = engine.read(tokens[:1])
    with engine.fork(1) as append:
        return torch.tensor(np.array([first, *append({0: tokens[1:]})[0]]))


def main(checkpoint: Path, gguf: Path) -> None:
    threads = int(os.environ.get("FOOTNOTE_THREADS") or torch.get_num_threads())
    torch.set_num_threads(threads)
    original = transformers.AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    # The published file is the reference: Transformers 5 splits some digits and spaces otherwise.
    published = tokenizers.Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    with tempfile.TemporaryDirectory() as states:
        engine = Engine(gguf, EngineOptions(2048, threads, 0), Path(states))
        undated = re.sub(r"strftime_now\([^()]*\)", "'unknown'", tokenizer.chat_template)
        chat = tokenizer.apply_chat_template(
            CHAT, chat_template=undated, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        ours = {name: engine.tokenizer.vocabulary.tokenize(text) for name, text in TEXTS.items()}
        ours["chat"] = chat_tokens(engine.tokenizer)
        print(f"{'Text':8} {'Tokens':>6} {'Same ids':>8} {'Same top':>8} {'In top 3':>8} {'KL, nats':>8}")
        totals = np.zeros(4)
        for name, text in (TEXTS | {"chat": chat}).items():
            tokens = published.encode(text, add_special_tokens=False).ids
            with torch.no_grad():
                wanted = original(torch.tensor([tokens])).logits[0].log_softmax(-1)
            got = logits_after_each(engine, tokens).log_softmax(-1)
            matches = got.argmax(-1, keepdim=True) == wanted.topk(3).indices
            divergence = (wanted.exp() * (wanted - got)).sum().item()
            row = np.array([len(tokens), matches[:, 0].sum().item(), matches.sum().item(), divergence])
            totals += row
            show(name, "yes" if ours[name] == tokens else "NO", row)
        show("all", "", totals)
        engine.close()


def show(name: str, same_ids: str, row: np.ndarray) -> None:
    top, near, divergence = row[1:] / row[0]
    print(f"{name:8} {row[0]:6.0f} {same_ids:>8} {top:8.1%} {near:8.1%} {divergence:8.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("gguf", type=Path)
    main(**vars(parser.parse_args()))
