"""`python -m randcore` is the `randcore` command."""

import sys

from randcore.cli import main

sys.exit(main())
