"""The supplier market as its users see it: what is on offer, grants, and their orders."""
