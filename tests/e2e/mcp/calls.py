"""Calls real MCP servers through real clients. It runs after the Python examples of docs/mcp-servers.md."""

import asyncio
import os
import sys

import fastmcp
import mcp
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel


class Reading(BaseModel):
    degrees: int


def forecast(city: str) -> str:
    if city == "Atlantis":
        raise KeyError("station")
    if city == "Oslo":
        Reading(degrees="cold")
    return "sunny"


ARGUMENTS = [{"city": "Rome"}, {"town": "Rome"}, {"city": "Atlantis"}, {"city": "Oslo"}]


async def call_fastmcp():
    weather, outer = fastmcp.FastMCP("weather"), fastmcp.FastMCP("outer")
    weather.tool(forecast)
    outer.mount(weather, namespace="weather")
    async with fastmcp.Client(outer) as client:
        for arguments in ARGUMENTS:
            await client.call_tool("weather_forecast", arguments, raise_on_error=False)


async def call_official():
    """The server is a process of its own, so its spans and the client's arrive apart."""
    server = mcp.StdioServerParameters(command=sys.executable, args=[sys.argv[0], "serve"], env=dict(os.environ))
    async with mcp.Client(server) as client:
        for arguments in ARGUMENTS:
            await client.call_tool("forecast", arguments)
        provider.force_flush()


if sys.argv[1] == "serve":
    server = MCPServer("weather", middleware=[record_error_text])
    server.tool()(forecast)
    server.run()
else:
    asyncio.run({"fastmcp": call_fastmcp, "official": call_official}[sys.argv[1]]())
provider.shutdown()
