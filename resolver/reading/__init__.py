"""From a name to its clauses: which words it has, and which of them are verbs."""
