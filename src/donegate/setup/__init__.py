"""Setting the gate up, and finding out why it or any other hook does not run."""
