"""From text to tagged tokens, and the patterns that match them."""
