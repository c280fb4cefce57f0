"""Honest traders and cheats on the real actions. docs/fair-play.md has the model and its results.

Nothing here restates a rule: a trader acts, and the product allows or refuses.
"""
