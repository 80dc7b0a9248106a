"""What the text says about a change to the tests, before anything is run."""
