"""`python -m volleysim`."""

import sys

from volleysim.cli import main

if __name__ == "__main__":
    sys.exit(main())
