"""Chooses a model's traits by what its file holds, whatever name it was given."""

from dataclasses import dataclass

from models.catalog import Traits, catalog


@dataclass(frozen=True)
class Identity:
    shape: str  # the architecture, its layers and width, and the size of the vocabulary
    title: str  # the name inside the file


def profile_of(identity: Identity, recorded: Traits) -> Traits:
    """`recorded` is what was noted when the model was installed. Only that can tell of a user's tuning."""
    alike = [model for model in catalog().values() if model.shape == identity.shape]
    if tuned := next((model for model in alike if model.adapter and model.name == identity.title), None):
        return tuned.traits
    if recorded.tuned:
        return recorded
    return next((model.traits for model in alike if not model.adapter), recorded)
