from pathlib import Path

from installer.freeze import describe_bundle

describe_bundle(Path(DISTPATH).parent)
