from tavern.accounts.admin import agents, people, sign_in

__all__ = ["agents", "people", "sign_in"]
