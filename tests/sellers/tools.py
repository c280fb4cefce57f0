"""An MCP server on the Python SDK, at /mcp and /locked/mcp."""

from mcp.server.mcpserver import Audio, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel
from serving import gate, note, serve

server = MCPServer("Toolbox", log_level="WARNING")


class Count(BaseModel):
    words: int
    longest: str


@server.tool()
def count_words(text: str) -> Count:
    """Counts the words of a text."""
    note("call", tool="count_words", text=text)
    return Count(words=len(text.split()), longest=max(text.split(), key=len))


@server.tool(structured_output=False)
def shout(text: str) -> str:
    """Writes a text in capitals."""
    note("call", tool="shout", text=text)
    return text.upper()


@server.tool(structured_output=False)
def perform(caption: str = "") -> list:
    """Makes a picture and a sound."""
    media = [Image(data=b"a picture", format="png"), Audio(data=b"a sound", format="wav")]
    return [caption, *media] if caption else media


@server.tool()
def refuse(why: str) -> str:
    """Always fails."""
    note("call", tool="refuse", why=why)
    raise ToolError(why)


@server.tool(structured_output=False)
async def wait(until: str) -> str:
    """Answers once a gate is open."""
    await gate(until)
    return "done"


serve(server.streamable_http_app())
