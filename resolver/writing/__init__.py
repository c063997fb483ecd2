"""From clauses to a sentence."""
