"""The assisted strategy's prompts. Tuned models were trained on their cues."""

from functools import partial
from pathlib import Path

from app.research.prompts import load_prompt

prompt_for = partial(load_prompt, Path(__file__).with_name("prompts.toml"))
