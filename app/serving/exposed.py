"""The libraries that a server shows to its clients."""

from collections.abc import Sequence

from app import libraries
from app.errors import FootnoteError
from app.libraries import LibraryInfo


class Exposed:
    def __init__(self, names: Sequence[str] = ()) -> None:
        """Without names, all libraries, those that are added later too."""
        self.names = tuple(dict.fromkeys(libraries.library_info(name).name for name in names))

    def infos(self) -> list[LibraryInfo]:
        if not self.names:
            return libraries.list_libraries()
        try:
            return [libraries.library_info(name) for name in self.names]
        except FootnoteError:  # whose message names the libraries that are not exposed
            raise FootnoteError("A library of this server was removed. Start the server again.") from None

    def chosen(self, library: str) -> tuple[str, ...]:
        """The libraries for a client that names one, or none."""
        if not library:
            return self.names
        known = {info.name.casefold(): info.name for info in self.infos()}
        if library.casefold() not in known:
            raise FootnoteError(
                f"There is no library named {library[:80]!r}. Choose from: {', '.join(known.values())}."
            )
        return (known[library.casefold()],)

    def state(self) -> object:
        """Changes when open libraries have to be opened again."""
        return [
            (one.name, one.source, one.available) for one in self.infos()
        ], libraries.missing_search_models()
