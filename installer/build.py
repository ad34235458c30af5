"""The stages of a build, in order. This runs in the environment that build_installer.py prepares."""

import platform
import shutil
import sys
from pathlib import Path

from app import __version__
from app.errors import explain
from app.system.progress import format_size
from installer import kit, packages
from installer.freeze import freeze
from installer.options import (
    BUILD,
    DEFAULT_BACKEND,
    DIST,
    SYSTEM,
    BuildError,
    Options,
    announce,
    empty_folder,
    parse_options,
)
from installer.resources import gather_resources
from installer.trial import try_portable


def build(options: Options) -> list[Path]:
    """Nothing reaches dist/ before it has passed the trial."""
    work = empty_folder(BUILD / options.backend / "work")
    variant = "" if options.backend in (DEFAULT_BACKEND, "cpu") else f"-{options.backend}"
    name = f"footnote-{__version__}-{SYSTEM}-{platform.machine().lower()}{variant}"
    output = empty_folder(work / "output")
    kit_data = None
    if options.models or options.libraries:
        announce("Gathering the kit")
        kit_data = kit.gather(options.models, options.libraries, work / "kit")
    announce("Gathering the search models and icons")
    gather_resources(work / "resources")
    announce("Freezing")
    bundle = freeze(work)
    announce("Packaging")
    packages.make_installer(bundle, work, output / name)
    portable = packages.make_portable(bundle, output / name)
    if kit_data:
        portable = packages.make_portable(bundle, output / f"{name}-kit", kit_data)
    announce(f"Testing {portable.name}")
    try_portable(portable, is_kit=kit_data is not None)
    DIST.mkdir(exist_ok=True)
    return [Path(shutil.move(path, DIST / path.name)) for path in sorted(output.iterdir())]


def main() -> None:
    try:
        for path in build(parse_options()):
            print(f"{path}  {format_size(path.stat().st_size)}")
    except Exception as error:
        if not isinstance(error, BuildError) and explain(error) is None:
            raise
        sys.exit(f"Error: {explain(error) or error}")


if __name__ == "__main__":
    main()
