"""Running a command on a snapshot, and learning what each of its tests did."""
