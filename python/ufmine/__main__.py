"""`python -m ufmine` is the `ufmine` command."""

from ufmine.cli import main

raise SystemExit(main())
