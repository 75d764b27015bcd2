"""`python -m targetsmith`."""

from targetsmith.cli.main import main

raise SystemExit(main())
