"""The points market's pages: the public market, the account pages and the owner's console."""
