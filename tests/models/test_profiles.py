from models.catalog import Traits, catalog
from models.profiles import Identity, profile_of


def test_a_profile_follows_what_the_file_holds():
    small = catalog()["smollm2-1.7b"]
    assert profile_of(Identity(small.shape, "my-great-model"), Traits()) == small.traits
    assert profile_of(Identity("qwen3 36x2560 151936", "smollm2-135m"), Traits()).strategy == "plain"


def test_a_tuned_model_keeps_its_prompt_format():
    ours, own = catalog()["footnote-360m"], Traits(strategy="assisted", tuned=True, finish_from=0.7)
    assert profile_of(Identity(ours.shape, "footnote-360m"), Traits()) == ours.traits
    assert profile_of(Identity(ours.shape, "mine"), own) == own
