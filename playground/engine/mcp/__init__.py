"""The MCP client: transports, one connection, a link that keeps one alive, and the pool of links."""
