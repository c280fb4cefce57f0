"""Assistants that an owner has let act as an agent at /mcp, by OAuth.

allauth is the authorization server, and keeps the clients, codes and tokens. This app narrows it to
what MCP needs, and ties each of its grants to an agent. Only `views` and `clients` load oauthlib.
"""
