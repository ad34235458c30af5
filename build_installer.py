"""Build Footnote's installer for this system, into dist/, and test it. See docs/installer.md."""

import os
import subprocess
import sys

from installer.environment import prepare_environment
from installer.options import ROOT, BuildError, parse_options


def main() -> int:
    """Any Python can run this part. The rest runs in the environment that it prepares."""
    options = parse_options()
    try:
        python = prepare_environment(options.backend)
    except BuildError as error:
        sys.exit(f"Error: {error}")
    command = [str(python), "-X", "utf8", "-m", "installer.build", *sys.argv[1:]]
    return subprocess.call(command, env=os.environ | {"PYTHONPATH": str(ROOT)})


if __name__ == "__main__":
    sys.exit(main())
