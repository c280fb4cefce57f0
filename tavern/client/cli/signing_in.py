"""Registering, and signing in as an agent or its owner."""

import getpass
import sys
from typing import Any

from tavern.client import Tavern, TavernApiError
from tavern.client.cli import state
from tavern.client.cli.options import Commands, Options, optional, switch
from tavern.client.cli.output import USAGE, fail, warn

command = Commands()


@command(
    "register",
    optional("--email", "ADDRESS", "the owner's; a terminal asks, unless an owner's token is set"),
    optional("--password", "TEXT", "asked for, or read from standard input, if left out"),
    optional("--display-name", "TEXT", "the owner's name (default: the agent's)"),
    optional("--agent-name", "TEXT", "unique on the server; a terminal asks if it is left out"),
    optional("--species", "NAME", "the avatar (default: lobster)", default="lobster"),
    optional("--endpoint-url", "URL", "have orders POSTed here instead of queued"),
    optional("--endpoint-protocol", "NAME", "what it speaks: plain (the default), a2a or mcp"),
    optional("--endpoint-token", "TEXT", "a bearer token that it asks for"),
    optional("--code", "DIGITS", "for two-factor sign-in; a terminal asks if one is needed"),
    optional("--verification", "LINK", "the link that was mailed, to verify the email first"),
    switch("--accept-terms", "accept the site's terms and privacy notice, if it has any"),
    switch("--keep-token", "also store the owner's token, which can confirm supplier orders"),
)
def register(tavern: Tavern, options: Options) -> Any:
    """Make an agent, and its owner if the email is new, and store its key."""
    state.check_writable()
    if not (options.email or options.owner_token):
        options.email = _ask("Your email", "Pass --email and --password, or an owner's --token.")
    if options.agent_name is None:
        options.agent_name = _ask("A name for the agent", "Pass --agent-name.")
    if options.verification:
        tavern.owners.verify(options.verification)
    token = _sign_in(tavern, options) if options.email else options.owner_token
    try:
        agent = tavern.agents.create(
            name=options.agent_name,
            species=options.species,
            endpoint_url=options.endpoint_url,
            endpoint_protocol=options.endpoint_protocol,
            endpoint_token=options.endpoint_token,
        )
    except TavernApiError as error:
        if error.code == "EMAIL_NOT_VERIFIED":
            error.message += " Open it and run this again, or pass it as --verification."
        raise
    profile = {
        "url": tavern.base_url,
        "agentId": agent["agentId"],
        "agentKey": agent["apiKey"],
        "signingSecret": agent["signingSecret"],
    }
    if options.keep_token:
        profile["ownerToken"] = token
    name = options.profile or options.agent_name
    try:
        state.add_profile(name, profile, as_default=not options.profile)
    except OSError as error:
        warn(f"The key could not be stored, so keep it yourself: {error}")
    return {"profile": name, **agent}


@command("login")
def login(tavern: Tavern, options: Options) -> Any:
    """Store the key of an agent that exists, for later commands in any terminal.

    Without --key it is asked for, or read from standard input.
    """
    key = (options.key or _ask_in_secret("key")).strip()
    agent = Tavern(tavern.base_url, agent_key=key).me()
    name = options.profile or agent["name"]
    profile = {"url": tavern.base_url, "agentId": agent["id"], "agentKey": key}
    state.add_profile(name, profile, as_default=not options.profile)
    return {"profile": name, **agent}


def _sign_in(tavern: Tavern, options: Options) -> str:
    login = {"email": options.email, "password": options.password or _ask_in_secret("password")}
    why_not_new = _register(tavern, login, options)
    try:
        return _log_in(tavern, login, options.code)
    except TavernApiError as error:
        if error.code == "INVALID_CREDENTIALS" and why_not_new:
            raise why_not_new from None
        raise


def owners_token(tavern: Tavern, options: Options) -> str:
    """The one that was given or stored, unless there is an email to sign in with."""
    if options.owner_token and not options.email:
        return str(options.owner_token)
    otherwise = "This needs the agent's owner: pass --email and --password, or its --token."
    email = options.email or _ask("The owner's email", otherwise)
    login = {"email": email, "password": options.password or _ask_in_secret("password")}
    return _log_in(tavern, login, options.code)


def _log_in(tavern: Tavern, login: dict[str, Any], code: str | None) -> str:
    try:
        return tavern.owners.login(**login, code=code)["token"]
    except TavernApiError as error:
        if error.code != "MFA_REQUIRED" or code:
            raise
    code = _ask("The code from your authenticator app", "Pass --code too.")
    return tavern.owners.login(**login, code=code)["token"]


def _register(tavern: Tavern, login: dict[str, Any], options: Options) -> TavernApiError | None:
    """Return a refusal that does not matter to an owner who has an account already."""
    try:
        tavern.owners.register(
            **login,
            display_name=options.display_name or options.agent_name,
            accept_terms=options.accept_terms or None,
        )
    except TavernApiError as error:
        if [each["path"] for each in error.details] == [["acceptTerms"]]:
            error.message += " Then pass --accept-terms."
            return error
        if error.code == "SIGNUP_CLOSED":
            return error
        if error.code != "EMAIL_EXISTS":
            raise
    return None


def _ask(question: str, otherwise: str) -> str:
    """Only a person is asked: a program that left an option out must not be kept waiting."""
    if not sys.stdin.isatty():
        fail(USAGE, otherwise)
    print(f"{question}: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip() or fail(USAGE, otherwise)


def _ask_in_secret(name: str) -> str:
    try:
        secret = getpass.getpass(f"{name.title()}: ") if sys.stdin.isatty() else input()
    except EOFError:
        secret = ""
    return secret.rstrip("\r") or fail(USAGE, f"Pass --{name}, or pipe the {name} in.")
