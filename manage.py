#!/usr/bin/env python
"""The `tavern-server` command, for use inside a checkout."""

from tavern.ops.cli import main

if __name__ == "__main__":
    main()
