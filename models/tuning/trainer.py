"""Trains LoRA weights on a Llama checkpoint, one batch at a time."""

import io
import math
import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import peft
import peft.helpers
import torch
import transformers

from models.adapter import SCALE, Weights
from models.errors import ModelError
from models.tuning import tree_attention
from models.tuning.samples import Sample, Tree, as_tree

_PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
_MAX_GRADIENT_NORM = 1.0


class Trainer:
    """The lowest third of the layers stays as it is, so that no gradient has to pass through it."""

    def __init__(self, checkpoint: Path, rank: int, seed: int, threads: int = 0) -> None:
        if threads:
            torch.set_num_threads(threads)
        # Attention yields many such tiny numbers, and a processor is slow with them.
        torch.set_flush_denormal(True)
        self.device = _best_device()
        self._precision = torch.bfloat16 if _is_fast_at_bfloat16(self.device) else torch.float32
        self._model = _load(checkpoint, self._precision)
        depth = self._model.config.num_hidden_layers
        torch.manual_seed(seed)
        lora = peft.LoraConfig(
            r=rank,
            lora_alpha=SCALE * rank,
            target_modules=_PROJECTIONS,
            layers_to_transform=list(range(depth // 3, depth)),
        )
        peft.inject_adapter_in_model(lora, self._model)
        self._model.to(self.device)
        self._parameters: dict[str, torch.Tensor] = {
            name.removesuffix(".default.weight"): parameter
            for name, parameter in self._model.named_parameters()
            if parameter.requires_grad
        }
        for parameter in self._parameters.values():
            parameter.data = parameter.data.float()  # a small step would be lost in sixteen bits
        self._optimizer = torch.optim.AdamW(self._parameters.values(), weight_decay=0.0)

    def learn(self, batch: Sequence[Sample], learning_rate: float) -> float:
        """One step of the optimizer. Returns the batch's loss before it."""
        self._optimizer.zero_grad()
        try:
            loss = self._loss(as_tree(batch))
            torch.autograd.backward(loss)
        except torch.OutOfMemoryError as error:
            raise ModelError(
                "The GPU ran out of memory. Close other programs, or tune a smaller model."
            ) from error
        norm = torch.nn.utils.clip_grad_norm_(self._parameters.values(), _MAX_GRADIENT_NORM)
        if not math.isfinite(loss.item() + norm.item()):
            raise ModelError("The training diverged. Start again with a lower learning rate.")
        for group in self._optimizer.param_groups:
            group["lr"] = learning_rate
        self._optimizer.step()
        return float(loss.item())

    def weights(self) -> Weights:
        return {name: values.detach().cpu().numpy().copy() for name, values in self._parameters.items()}

    def set_weights(self, weights: Mapping[str, Any]) -> None:
        with torch.no_grad():
            for name, parameter in self._parameters.items():
                parameter.copy_(torch.as_tensor(weights[name]))

    def save(self, path: Path, position: Mapping[str, Any]) -> None:
        """All that resuming needs, with the caller's own position, in one file that is replaced whole."""
        state = {"weights": self._parameters, "optimizer": self._optimizer.state_dict(), "position": position}
        # Through memory, since torch's own writer hides a full disk behind a RuntimeError.
        torch.save(state, buffer := io.BytesIO())
        partial = path.with_suffix(".part")
        try:
            partial.write_bytes(buffer.getbuffer())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def restore(self, path: Path) -> dict[str, Any]:
        """Returns the position that was saved."""
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            self.set_weights(state["weights"])
            self._optimizer.load_state_dict(state["optimizer"])
            return dict(state["position"])
        except (RuntimeError, pickle.UnpicklingError, EOFError, KeyError, ValueError) as error:
            raise ModelError(f"{path} is damaged. Delete it, and the training starts again.") from error

    def _loss(self, tree: Tree) -> torch.Tensor:
        tokens, positions, ends, lessons, weights = (
            torch.tensor(values, device=self.device)
            for values in (tree.tokens, tree.positions, tree.ends, tree.lessons, tree.weights)
        )
        with (
            torch.autocast(self.device, torch.bfloat16, enabled=self._precision == torch.bfloat16),
            peft.helpers.disable_input_dtype_casting(self._model),
        ):
            hidden = self._model.model(
                input_ids=tokens[None],
                position_ids=positions[None],
                use_cache=False,
                blocks=tree_attention.blocks_of(ends, self._precision),
            ).last_hidden_state[0]
            # Most tokens are only read, and need no logits.
            logits = self._model.lm_head(hidden[lessons[:, 0]])
        losses = torch.nn.functional.cross_entropy(logits.float(), lessons[:, 1], reduction="none")
        return losses @ weights / weights.sum()


def _is_fast_at_bfloat16(device: str) -> bool:
    """A processor with instructions for it is four times as fast. On another it is far slower."""
    if device == "cpu":
        return bool(torch.cpu._is_avx512_bf16_supported())
    return device == "cuda" and bool(torch.cuda.is_bf16_supported(including_emulation=False))


def _best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def _load(checkpoint: Path, precision: Any) -> Any:
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return transformers.LlamaForCausalLM.from_pretrained(
        checkpoint,
        dtype=precision,
        attn_implementation=tree_attention.NAME,
        local_files_only=True,
        use_safetensors=True,
    )
