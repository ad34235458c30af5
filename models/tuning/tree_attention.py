"""Attention within a tree of samples, which never computes what another branch holds."""

from typing import Any

import torch
import transformers

NAME = "footnote_tree"

_ROWS = 128  # tokens that attend at once

# The tokens that attend, all that any of them sees, and what is added to each pair's score.
Block = tuple[slice, torch.Tensor, torch.Tensor]


def blocks_of(ends: torch.Tensor, precision: Any) -> list[Block]:
    places, blocks = torch.arange(len(ends), device=ends.device), []
    for start in range(0, len(ends), _ROWS):
        rows = slice(start, start + _ROWS)
        visible = (places <= places[rows, None]) & (places[rows, None] < ends)
        seen = places[visible.any(dim=0)]
        blocks.append((rows, seen, torch.where(visible[:, seen], 0.0, -torch.inf).to(precision)))
    return blocks


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: None,
    *,
    blocks: list[Block],
    scaling: float,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    """Written out, since on a processor that is twice as fast as torch's own attention under a mask."""
    _, heads, _, width = query.shape
    groups, parts = key.shape[1], []  # the heads of a group share their keys and values
    for rows, seen, bar in blocks:
        queries = (query[0, :, rows] * scaling).reshape(groups, -1, width)
        scores = (queries @ key[0].index_select(1, seen).mT).view(heads, -1, len(seen)) + bar
        weights = scores.softmax(dim=-1).view(groups, -1, len(seen))
        parts.append((weights @ value[0].index_select(1, seen)).view(heads, -1, width).transpose(0, 1))
    return torch.cat(parts)[None], None


transformers.AttentionInterface.register(NAME, _attend)
