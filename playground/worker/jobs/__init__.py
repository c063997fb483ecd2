"""On PostgreSQL, turns and background work are Procrastinate jobs. These modules need the `postgres` extra."""
