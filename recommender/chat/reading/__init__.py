"""From tokens to facts: one reader for each kind of thing that a message can state."""
