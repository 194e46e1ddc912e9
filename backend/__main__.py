"""`python -m backend` is the `retouche` command, for environments whose scripts are not on PATH."""

from backend.cli.main import main

raise SystemExit(main())
