"""`python -m gradekit`."""

import sys

from gradekit.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
