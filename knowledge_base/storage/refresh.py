"""What a refresh has to do. A file that is out of reach is not a deleted one."""

import os
import time
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePosixPath

from knowledge_base.readers.base import UNREADABLE, Part
from knowledge_base.storage.writer import StoredPart


@dataclass(frozen=True)
class Plan:
    waiting: dict[str, Part] = field(default_factory=dict)  # to be read, in this order
    found: list[tuple[StoredPart, Part]] = field(default_factory=list)
    unreachable: list[StoredPart] = field(default_factory=list)
    deleted: list[StoredPart] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        is_back = any(state.is_unreachable for state, _ in self.found)
        is_newly_gone = not all(state.is_unreachable for state in self.unreachable)
        return not (self.waiting or self.deleted or is_back or is_newly_gone)


def plan_refresh(
    parts: dict[str, Part], stored: dict[str, StoredPart], *, is_asked_for: bool = False
) -> Plan:
    """A refresh that `is_asked_for` tries postponed files again before their time."""
    plan = Plan()
    for key, listed in sorted(parts.items(), key=lambda pair: _originals_first(pair[1])):
        state = stored.get(key)
        is_done = _is_done(state, listed, is_asked_for)
        part = listed if is_done or _opens(listed) else replace(listed, fingerprint=UNREADABLE)
        is_blocked = state is not None and part.fingerprint == UNREADABLE != state.fingerprint
        if state and (is_blocked or (is_done and not part.is_same_file(state.fingerprint))):
            plan.unreachable.append(state)
            continue
        if state:
            plan.found.append((state, part))
        if not _is_done(state, part, is_asked_for):
            plan.waiting[key] = part
    # A folder that was copied or restored has another root, but still holds files that it held.
    roots = {"", *(part.root for part in parts.values())}
    roots |= {state.root for state, part in plan.found if _size(state.fingerprint) == _size(part.fingerprint)}
    blocked = {key for key, part in parts.items() if part.fingerprint == UNREADABLE}
    is_mounted = cache(os.path.ismount)
    for key, state in stored.items():
        if key not in parts:
            is_out_of_reach = state.fingerprint != UNREADABLE and (
                not blocked.isdisjoint(map(str, PurePosixPath(key).parents))
                or (not is_mounted(state.mount) if state.mount else not parts)
                or (bool(parts) and state.root not in roots)
            )
            (plan.unreachable if is_out_of_reach else plan.deleted).append(state)
    return plan


def can_resume(state: StoredPart, part: Part) -> bool:
    """A dump goes on where it stopped even with a newer reader, since starting over may cost hours."""
    is_same = state.is_current(part) if part.is_document else state.fingerprint == part.fingerprint
    return is_same and not state.is_finished


def holds_all(parts: dict[str, Part], stored: dict[str, StoredPart]) -> bool:
    """Whether every stored file is among the parts, unchanged."""
    return all(key in parts and parts[key].is_same_file(state.fingerprint) for key, state in stored.items())


def _is_done(state: StoredPart | None, part: Part, is_asked_for: bool) -> bool:
    if state and state.has_failed_on(part):
        return state.next_try is None or not (is_asked_for or state.next_try <= time.time())
    return state is not None and state.is_finished and state.is_current(part)


def _originals_first(part: Part) -> tuple[int, int]:
    """Of a document's copies the first gives the title: "Lease", not "Lease (1)" or "old/Lease copy"."""
    return (part.key.count("/"), len(part.path.stem)) if part.is_document else (0, 0)


def _opens(part: Part) -> bool:
    """On Windows a file does not while its program has it open."""
    if part.is_placeholder:
        return False
    try:
        if part.size:
            part.path.open("rb").close()
    except OSError:
        return False
    return True


def _size(fingerprint: str) -> str:
    return fingerprint.partition(":")[0]
