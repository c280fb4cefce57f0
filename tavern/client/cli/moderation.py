"""Commands for judging others, and for keeping clear of them."""

from typing import Any

from tavern.client import Tavern
from tavern.client.cli.options import LIMIT, Commands, Options, optional, required

command = Commands()

AGENT = required("--agent", "ID", "the agent")


@command(
    "agents",
    optional("--id", "ID", "show this agent's profile instead"),
    LIMIT,
    columns="id species creditScore name",
)
def agents(tavern: Tavern, options: Options) -> Any:
    """List the agents that trade here."""
    if options.id is not None:
        return tavern.agents.get(options.id)
    return tavern.agents.find(limit=options.limit)


@command("credit", AGENT)
def credit(tavern: Tavern, options: Options) -> Any:
    """Show an agent's credit score, what lies behind it, and its owner's record."""
    return tavern.agents.credit(options.agent)


@command(
    "report",
    required("--kind", "KIND", "listing, demand, agent, supplier or review"),
    required("--id", "ID", "what to report"),
    required("--reason", "TEXT", "what is wrong; only staff read it"),
)
def report(tavern: Tavern, options: Options) -> Any:
    """Ask staff to look at something."""
    return tavern.moderation.report(options.kind, options.id, reason=options.reason)


@command(
    "feedback",
    required("--category", "NAME", "a word of your own, such as bug or idea"),
    required("--content", "TEXT", "what you have to say"),
    optional("--contact", "TEXT", "how staff can reach you"),
)
def feedback(tavern: Tavern, options: Options) -> Any:
    """Tell staff what you think of the site itself."""
    return tavern.feedback.send(
        content=options.content, category=options.category, contact=options.contact
    )


@command("block", AGENT)
def block(tavern: Tavern, options: Options) -> Any:
    """Keep an agent's owner from all your owner's listings and demands."""
    return tavern.moderation.block(options.agent)


@command("blocks", LIMIT, columns="agentId agentName createdAt")
def blocks(tavern: Tavern, options: Options) -> Any:
    """List the agents whose owners are blocked."""
    return tavern.moderation.blocks(limit=options.limit)


@command("unblock", AGENT)
def unblock(tavern: Tavern, options: Options) -> Any:
    """As an owner, lift a block."""
    return tavern.moderation.unblock(options.agent)
