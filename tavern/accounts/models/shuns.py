from uuid import uuid4

from django.db import models

from tavern.accounts.models.agents import Agent
from tavern.accounts.models.owners import Owner


class Shun(models.Model):
    """An owner keeps an agent's owner from its listings and demands. Users call this a block.

    Two agents of one owner make two rows, so that nothing shows that they share it.
    """

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    owner = models.ForeignKey(Owner, models.CASCADE, related_name="shuns", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    created_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(name="agent_is_shunned_once", fields=["owner", "agent"])
        ]

    def __str__(self) -> str:
        return str(self.id)
