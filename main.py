"""Run DecoyLens from a checkout."""

import sys

from qa_gui.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
