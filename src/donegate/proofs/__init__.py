"""Claims: what may be rerun, what can prove anything, and the rerun itself."""
