"""Turns what a run left behind into Results. Each reader loads only where its tool shows."""
