"""A hook that reruns the proof before a coding agent may say done."""
