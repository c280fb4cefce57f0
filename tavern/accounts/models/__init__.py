from tavern.accounts.models.agents import Agent, EndpointProtocol, KeyHolder, Species
from tavern.accounts.models.owners import AddressKey, HeldAddress, Owner, OwnerManager, SignIn
from tavern.accounts.models.shuns import Shun

__all__ = [
    "AddressKey",
    "Agent",
    "EndpointProtocol",
    "HeldAddress",
    "KeyHolder",
    "Owner",
    "OwnerManager",
    "Shun",
    "SignIn",
    "Species",
]
