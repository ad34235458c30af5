"""The libraries that a server shows to its clients."""

from collections.abc import Sequence

from app import libraries
from app.errors import FootnoteError
from app.libraries import LibraryInfo

NONE_PUBLIC = (
    "This server has no library: by default it serves only public encyclopedias, and none is installed. "
    "To serve documents, start it with --library NAME."
)


class Exposed:
    def __init__(self, names: Sequence[str] = (), *, only_public: bool = False) -> None:
        """Without names, all libraries or all the public ones, those that are added later too."""
        self._names = tuple(dict.fromkeys(libraries.library_info(name).name for name in names))
        self._only_public = only_public

    def infos(self) -> list[LibraryInfo]:
        if not self._names:
            listed = libraries.list_libraries()
            return list(filter(libraries.is_public, listed)) if self._only_public else listed
        try:
            return [libraries.library_info(name) for name in self._names]
        except FootnoteError:  # whose message names the libraries that are not exposed
            raise FootnoteError("A library of this server was removed. Start the server again.") from None

    def chosen(self, library: str = "") -> tuple[str, ...]:
        """The libraries for a client that names one, or none. Empty means all that there are."""
        if not (known := {info.name.casefold(): info.name for info in self.infos()}):
            raise FootnoteError(NONE_PUBLIC)
        if not library:
            return tuple(known.values()) if self._names or self._only_public else ()
        if library.casefold() not in known:
            raise FootnoteError(
                f"There is no library named {library[:80]!r}. Choose from: {', '.join(known.values())}."
            )
        return (known[library.casefold()],)
