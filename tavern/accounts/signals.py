"""What the apps that stand on accounts are told, since accounts may not import them."""

from django.dispatch import Signal

# Sent with `agent_ids` and `now`, in the transaction that stops them, after their rows are saved.
agents_stopped = Signal()
# Likewise with `agent_ids`, when a stop is lifted.
agents_started = Signal()
# Likewise, when an agent is given a new key.
key_rotated = Signal()
# With `agent` and `now`, when staff have changed their switch on another owner's agent.
staff_switched_agent = Signal()
# With `agent`, `points`, `reason` and `now`. The points are negative if taken back.
points_granted = Signal()
# With `owner`, `old_email` and `now`, in the transaction that changes an owner's address.
address_changed = Signal()
# With `owner` and `now`, when an address's holder takes the account that a stranger made with it.
account_reclaimed = Signal()
# With `owner`, `by` and `now`, at the end of the transaction in which staff block an owner.
owner_blocked = Signal()
