import sys

import pytest

from models import amx
from models.native import describe_build


@pytest.mark.skipif(sys.platform != "linux", reason="only there does GCC build llama.cpp")
def test_amx_is_off_and_the_repacking_of_weights_stays():
    repacks = "REPACK = 1" in describe_build()
    names = amx.extra_layouts()[1]
    assert "AMX" not in names and ("CPU_REPACK" in names) == repacks
