"""All that donegate knows about git."""
