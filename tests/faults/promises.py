"""What the verdict holds both markets to."""

from collections import Counter

KEPT = "every acknowledged write is there"
ONLY_OURS = "no order exists that was not asked for"
ENDED = "every order ends"
MOVED_ONCE = "money moves once, by the right amount"
BALANCES = "balances equal the clients' own sums"


def compare(client, promise, who, found, owed):
    for item in (Counter(found) - Counter(owed)).elements():
        client.expect(False, promise, f"{who} has one too many: {item}")
    for item in (Counter(owed) - Counter(found)).elements():
        client.expect(False, promise, f"{who} lacks {item}")


def compare_books(client, who, found, owed, balance):
    compare(client, MOVED_ONCE, who, found, owed)
    total = sum(delta for *_, delta in owed)
    client.expect(balance == total, BALANCES, f"{who} has {balance}, not {total}")
    client.counts["ledger rows compared"] += len(found)
