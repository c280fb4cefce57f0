"""Staff blocking an owner, in both markets at once."""
