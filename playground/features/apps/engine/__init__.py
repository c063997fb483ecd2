"""The MCP client. The layers above reach it through `pool`."""
