"""Does this mention depend on that subject? One module for each family of subjects."""
