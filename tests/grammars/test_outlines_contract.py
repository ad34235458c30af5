"""What grammars/constraint.py takes from Outlines beyond its documented interface."""

import llguidance
import numpy as np

from grammars.constraint import Constrainer, LLGuidanceBackend

PIECES = [None, b"a", b"b", b"c", b"\n", b"]"]
END, A, B, C = range(4)


def constrainer():
    return Constrainer(PIECES, END, lambda text: [PIECES.index(letter.encode()) for letter in text])


def permitted(mask):
    return np.flatnonzero(mask == 0).tolist()


def test_the_backend_takes_its_tokenizer_from_the_method_that_is_overridden():
    assert "_create_llg_tokenizer" in vars(LLGuidanceBackend)
    assert constrainer()._backend.llg_tokenizer.vocab_size == len(PIECES)


def test_a_processors_first_call_consumes_nothing_and_each_later_one_its_last_token():
    processor = constrainer()._backend.get_cfg_logits_processor('start: "a" ("b" | "c")')
    masks = [
        processor.process_logits(np.array([[token]]), np.zeros((1, len(PIECES)), np.float32))[0]
        for token in (C, A)
    ]
    assert list(map(permitted, masks)) == [[A], [B, C]] and masks[0][B] == -np.inf
    assert [type(matcher) for matcher in processor.ll_matchers] == [llguidance.LLMatcher]


def test_tokens_given_to_the_matcher_move_the_processors_mask_too():
    constraint = constrainer().constrain('start: "ab" ("a" | "c")')
    assert constraint.forced_tokens() == [A, B]
    constraint.accept([A, B])
    assert permitted(constraint.mask) == [A, C] and not constraint.finished
    constraint.accept([C])
    assert constraint.finished
