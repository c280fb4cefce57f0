"""Leaving: the export, closing an account, and erasing it. These span both markets."""
