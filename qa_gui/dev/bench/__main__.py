"""`python -m qa_gui.ui.timing SCENE POOL ...`: play one scene in a window of its own, and print the times as JSON."""

import json
import sys
from pathlib import Path

from qa_gui.ui import prepare_system

if __name__ == "__main__":
    prepare_system(needs_display=False)
    from qa_gui.dev.bench.scenes import play  # Qt may be imported only now

    print(json.dumps(play(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:])))
