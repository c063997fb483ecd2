# Real MCP servers for the tests, kept outside the checkout. To run those tests locally: source .ci/setup.d/mcp-servers.sh
_python_servers=2026.10.19
_node_servers=2026.8.31
export MCP_TEST_SERVERS=${XDG_CACHE_HOME:-$HOME/.cache}/agent-playground/mcp-$_python_servers-$_node_servers

if [[ ! -f $MCP_TEST_SERVERS/ready ]]; then
  command -v npm >/dev/null || apt_install nodejs npm
  mkdir -p "$MCP_TEST_SERVERS/node" &&
    python3 -m venv "$MCP_TEST_SERVERS/py" &&
    "$MCP_TEST_SERVERS/py/bin/pip" install -q mcp==2.4.1 mcp-server-{git,time}==$_python_servers &&
    npm install --prefix "$MCP_TEST_SERVERS/node" --silent --no-audit --no-fund --ignore-scripts \
      @modelcontextprotocol/server-{filesystem,memory,everything}@$_node_servers &&
    touch "$MCP_TEST_SERVERS/ready"
fi
