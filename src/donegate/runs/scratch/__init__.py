"""A throwaway checkout of a snapshot, which borrows the user's dependencies and changes none."""
