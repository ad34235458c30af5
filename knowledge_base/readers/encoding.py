"""Text from bytes whose encoding nobody stated."""

import codecs


def decode(data: bytes) -> str:
    """Never fails: a byte that does not fit the likeliest encoding becomes U+FFFD."""
    return data.decode(encoding_of(data), errors="replace")


def encoding_of(data: bytes) -> str:
    import chardet

    # chardet disbelieves this mark at the first stray byte, and then garbles every accent.
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"
