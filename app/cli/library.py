"""`footnote library`."""

import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import click

from app import libraries
from app.cli.destination import ask_to_replace
from app.cli.passwords import password_asker
from app.cli.terminal import (
    confirmer,
    json_option,
    note,
    plain,
    print_json,
    print_table,
    progress_display,
    why_unavailable,
    yes_option,
)
from app.errors import FootnoteError, explain
from app.libraries import Estimate, ImportSummary, LibraryInfo
from app.remedies import quoted
from app.system.home import home
from app.system.progress import Report, counted, format_size
from knowledge_base.readers import NothingToRead
from knowledge_base.readers.errors import UnreadableFile
from knowledge_base.readers.passwords import PROTECTED
from knowledge_base.storage.transfer import is_export

_SKIPS_SHOWN = 50
_ARTICLES_SHOWN = 1000
_name_option = click.option(
    "--name", metavar="NAME", help="What to call the library. Default: after the file."
)
_password_option = click.option(
    "--password-stdin", is_flag=True, help="Read the passwords of protected PDFs from a pipe, one a line."
)


@click.group("library")
def library_command() -> None:
    """Add, list, index, export and remove libraries."""
    libraries.discard_unfinished_transfers()


@library_command.command("add")
@click.argument("path", type=click.Path(path_type=Path, readable=False))
@_name_option
@_password_option
@yes_option
@json_option
def add(path: Path, name: str | None, password_stdin: bool, yes: bool, as_json: bool) -> None:
    """Add a ZIM, a Wikipedia dump, JSON Lines, an exported library, or your own files.

    Run it again to resume an interrupted import or to take in changes to a folder.
    """
    try:
        estimate = libraries.estimate_import(path)
    except NothingToRead:  # an error for a new folder, which adding it reports
        estimate = Estimate(0, 0)
    _announce("A first import", estimate)
    with progress_display() as report:
        # A long import runs unattended, and must not stop halfway for a question.
        asks_first = estimate.is_long and bool(estimate.language)
        if asks_first:
            _offer_models(estimate.language, yes, report)
        ask = password_asker(password_stdin, report)
        try:
            summary = libraries.add_library(path, name, report, ask)
        except UnreadableFile as error:
            if ask or error.reason != PROTECTED:
                raise
            raise FootnoteError(f"{error} Use a terminal, or pipe it in with --password-stdin.") from error
        library = summary.library if asks_first else _with_vectors(summary.library, yes, report)
    _show_added(summary, library, as_json)


@library_command.command("get")
@click.argument("edition_name", metavar="NAME")
@_name_option
@yes_option
@json_option
def get(edition_name: str, name: str | None, yes: bool, as_json: bool) -> None:
    """Download an edition of Wikipedia from Kiwix, such as wikipedia_en_top_mini.

    Give a language code, such as en or de, to list its editions and their sizes.
    """
    from app.libraries import kiwix

    if len(edition_name) <= 3:
        offered = kiwix.editions(edition_name)
        if as_json:
            print_json([{"name": one.name, "bytes": one.size, "date": one.date} for one in offered])
        else:
            rows = [[one.name, format_size(one.size), one.date, one.title] for one in offered]
            print_table(["Name", "Size", "Date", "Title"], rows)
        return
    if not yes and not sys.stdin.isatty():
        raise FootnoteError(f"Nothing was downloaded. Add --yes to download {edition_name}.")
    edition = kiwix.find_edition(edition_name)
    if not confirmer(yes)(f"Download {edition.name} ({format_size(edition.size)})?"):
        raise FootnoteError(f"Nothing was downloaded. Answer yes, or add --yes, to download {edition.name}.")
    with progress_display() as report:
        summary = libraries.get_library(edition, name, report)
        library = _with_vectors(summary.library, yes, report)
    _show_added(summary, library, as_json)


@library_command.command("refresh")
@click.argument("name")
@_password_option
@json_option
def refresh(name: str, password_stdin: bool, as_json: bool) -> None:
    """Take in the changes to all the files and folders of a library."""
    with progress_display() as report:
        summary = libraries.refresh_library(name, report, password_asker(password_stdin, report))
    _show_added(summary, summary.library, as_json)


@library_command.command("index")
@click.argument("name", required=False)
@yes_option
@json_option
def index(name: str | None, yes: bool, as_json: bool) -> None:
    """Build what is missing of a library's index, or of every library's.

    Ctrl-C pauses it. Searches use the index as far as it has come.
    """
    chosen = (
        [libraries.library_info(name)]
        if name
        else [one for one in libraries.list_libraries() if one.available]
    )
    finished = []
    for library in chosen:
        if library.kind == "zim":
            _announce(f"Indexing {library.name}", libraries.estimate_index(library))
        with progress_display() as report:
            _offer_models(library.language, yes, report, thorough=True)
            finished.append(libraries.index_library(library.name, report))
        _advise(finished[-1])
    _show_list(finished, as_json)


@library_command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the libraries."""
    found = libraries.list_libraries()
    _show_list(found, as_json)
    for library in found:
        if library.problem:
            note(f"{library.name}: {why_unavailable(library)}")


@library_command.command("documents")
@click.argument("name")
@json_option
def documents(name: str, as_json: bool) -> None:
    """Show what a library holds, and what was skipped and why."""
    library = libraries.library_info(name)
    limit = -1 if as_json or library.kind == "documents" else _ARTICLES_SHOWN
    contents = libraries.library_contents(name, limit)
    if as_json:
        print_json({"name": library.name, **asdict(contents)})
        return
    rows = [[one.title, one.file, one.date, one.remarks] for one in contents.documents]
    print_table(["Title", "File", "Date", "Remarks"], rows)
    if contents.skipped:
        click.echo()
        print_table(["Skipped", "Why"], [[one.name, one.reason] for one in contents.skipped])
    if limit in (len(contents.documents), len(contents.skipped)):
        note(f"These are the first {limit:,}; --json lists them all.")
    if library.kind == "zim" and library.indexed < 1:
        note("Of a ZIM, only the articles that have been indexed are listed.")
    _note_unreachable(library)


@library_command.command("forget")
@click.argument("name")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@yes_option
@json_option
def forget(name: str, paths: tuple[Path, ...], yes: bool, as_json: bool) -> None:
    """Erase the text of some files or folders from a library. The files stay.

    Without a path, it erases the text that was kept of files that are out of reach.
    """
    library = libraries.library_info(name)
    what = ", ".join(map(str, paths)) or f"{counted(library.unreachable_count, 'file')} out of reach"
    if not confirmer(yes)(f"Erase the text of {what} from {library.name}?"):
        raise FootnoteError(f"Nothing was erased. Add --yes to erase it from {library.name}.")
    count = libraries.forget_documents(name, paths)
    if as_json:
        print_json({"name": library.name, "files": count})
    else:
        click.echo(f"Erased the text of {counted(count, 'file')} from {library.name}.")


@library_command.command("remove")
@click.argument("name")
@yes_option
@json_option
def remove(name: str, yes: bool, as_json: bool) -> None:
    """Delete a library. The files that you added it from stay."""
    library = libraries.library_info(name)
    if not confirmer(yes)(f"Remove {library.name} and free {format_size(library.disk_bytes)}?"):
        raise FootnoteError(f"Nothing was removed. Add --yes to remove {library.name}.")
    libraries.remove_library(name)
    if as_json:
        print_json({"name": library.name})
    else:
        click.echo(f"Removed {library.name}.")


@library_command.command("export")
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path))
@yes_option
@json_option
def export(name: str, file: Path, yes: bool, as_json: bool) -> None:
    """Write a library, with its index, to one file that `library add` opens elsewhere."""
    if is_export(file):  # no other file is ever replaced
        ask_to_replace(file, yes)
    with progress_display() as report:
        libraries.export_library(name, file, report)
    if as_json:
        print_json({"file": str(file), "bytes": file.stat().st_size})
    else:
        click.echo(f"Wrote {file} ({format_size(file.stat().st_size)}).")


def _announce(job: str, estimate: Estimate) -> None:
    if not estimate.is_long:
        return
    note(f"{job} takes {estimate} on two cores. You can ask questions meanwhile; Ctrl-C pauses it.")
    if (free := shutil.disk_usage(home()).free) < estimate.disk_bytes:
        note(f"Only {format_size(free)} is free in {home()}, which may not be enough.")


def _offer_models(language: str, yes: bool, report: Report, thorough: bool = False) -> bool:
    try:
        return libraries.fetch_search_models(confirmer(yes), report, language or "en", thorough)
    except FootnoteError as error:
        note(str(explain(error)))
        return False


def _with_vectors(library: LibraryInfo, yes: bool, report: Report) -> LibraryInfo:
    """The models are offered once the text is in, because only then is its language known for sure."""
    if not libraries.missing_search_models(library.language or "en"):
        return library
    if not _offer_models(library.language, yes, report):
        return library
    if library.kind == "zim" and not libraries.estimate_index(library).is_brief:
        return library
    return libraries.index_library(library.name, report)


def _show_added(summary: ImportSummary, library: LibraryInfo, as_json: bool) -> None:
    for skipped in summary.skipped[:_SKIPS_SHOWN]:
        note(f"Skipped {skipped.name}: {skipped.reason}")
    if len(summary.skipped) > _SKIPS_SHOWN:
        note(f"Skipped {len(summary.skipped) - _SKIPS_SHOWN:,} more; --json lists them all.")
    if as_json:
        print_json(_as_json(library) | {"skipped": list(map(asdict, summary.skipped))})
    else:
        changes = ""
        if summary.files_unchanged or summary.files_dropped:
            changes = (
                f" Files: {summary.files_read:,} read, {summary.files_unchanged:,} unchanged, "
                f"{summary.files_dropped:,} dropped."
            )
        skips = f" Skipped: {len(summary.skipped):,}." if summary.skipped else ""
        size = counted(library.articles, library.noun)
        click.echo(plain(f"{library.name} is ready, with {size}.{skips}{changes}"))
    if library.protected_count:
        note(
            f"To give the password of {counted(library.protected_count, 'protected PDF')}: "
            f"footnote library refresh {quoted(library.name)}"
        )
    _note_unreachable(library)
    _advise(library)


def _note_unreachable(library: LibraryInfo) -> None:
    if library.unreachable_count:
        note(
            f"The text of {counted(library.unreachable_count, 'file')} out of reach is kept, in case a drive "
            f"is unplugged. To erase it: footnote library forget {quoted(library.name)}"
        )


def _advise(library: LibraryInfo) -> None:
    command = f"footnote library index {quoted(library.name)}"
    if libraries.missing_search_models(library.language or "en"):
        note(f"Without the search models it is searched by titles and keywords alone. To get them: {command}")
    elif library.articles and library.indexed < 1:
        cost = f" ({libraries.estimate_index(library)}; Ctrl-C pauses it)" if library.kind == "zim" else ""
        note(f"To search it by meaning too{cost}: {command}")


def _show_list(found: list[LibraryInfo], as_json: bool) -> None:
    if as_json:
        print_json(list(map(_as_json, found)))
        return
    rows = [
        [
            one.name,
            one.kind,
            f"{one.articles:,}",
            one.language,
            one.date,
            format_size(one.disk_bytes),
            ", ".join([_state(one), *one.gaps]),
        ]
        for one in found
    ]
    print_table(["Name", "Kind", "Documents", "Language", "Date", "Disk", "State"], rows)


def _state(library: LibraryInfo) -> str:
    if not library.available:
        return "unavailable"
    if not library.complete:
        return "partly imported"
    if not library.indexed:
        return "titles and keywords"
    return "ready" if library.indexed == 1 else f"{int(library.indexed * 100)}% indexed"


def _as_json(library: LibraryInfo) -> dict[str, object]:
    return asdict(library) | {"indexed": round(library.indexed, 4)}
