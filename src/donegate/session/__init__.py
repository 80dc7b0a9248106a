"""A request's life: its prompt, base, commands, claims and attempts."""
