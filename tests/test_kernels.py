import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
SCRIPT = """
import sys
import numpy as np
from qa_gui.kernels import kernel

@kernel
def doubled(values):
    return values * 2

print(doubled(np.arange(3)).tolist(), "numba.np.linalg" in sys.modules)
if len(sys.argv) > 1:
    print(doubled(np.array([0.25])).tolist())
"""


def test_a_stored_kernel_runs_without_the_compiler_which_still_serves_new_types(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)

    def run(*words):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "PYTHONPATH": str(CHECKOUT)}
        return subprocess.check_output([sys.executable, script, *words], env=environment, text=True).splitlines()

    assert run() == ["[0, 2, 4] True"]
    assert run("floats") == ["[0, 2, 4] False", "[0.5]"]
