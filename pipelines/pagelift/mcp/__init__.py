"""The MCP server: the outline, search, reading and extraction as tools for an agent."""
