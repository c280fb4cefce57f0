"""Signing up and in, passwords and addresses: allauth's pages, fitted to our actions and limits."""
