"""`make bench`. Every figure is set beside another from the same run, as their ratio."""
