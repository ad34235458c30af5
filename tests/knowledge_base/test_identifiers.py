from app import libraries
from tests.knowledge_base.shelves import titles
from tests.knowledge_base.test_refreshing import in_process, write  # noqa: F401

BILLS = {
    "a.txt": "Ring 01632 960 741 or 740. Pay to NL20 BANK 0001 2345 67. The van is AK37 YZT.",
    "b.txt": "Ring 01632 960 740. Pay to NL20 BANK 0001 2345 89. The van is AK37 YZU.",
    "c.txt": "Ring 01632960999 about INV-4472. Pay to AT61 1904 3002. The van is AT 512 XY.",
}


def test_an_identifier_is_found_however_it_is_spaced(tmp_path):
    libraries.add_library(write(tmp_path / "docs", BILLS))
    wanted = {
        **dict.fromkeys(["01632960741", "ak37yzt", "Whose IBAN NL20BANK0001234567 is it?"], "a"),
        **dict.fromkeys(["01632960740", "0163 2960740", "nl20bank0001234589"], "b"),
        **dict.fromkeys(["01632 960 999", "INV4472", "AT512XY"], "c"),
    }
    assert {query: titles(query)[0] for query in wanted} == wanted
    assert titles("01632960555") == []
