"""Run a script, such as the conformance runner, with the large-data path forced on."""

import runpy
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

from tests.support import large_path

sys.argv.pop(0)
with large_path(block_rows=64):
    runpy.run_path(sys.argv[0], run_name="__main__")
