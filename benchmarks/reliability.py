"""The long run of the stateful model in tests/support/model.py."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.model import Day
from support.repo import Repo

SEQUENCES_A_DAY = 25  # then a new repository and state folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", type=int, default=10_000)
    parser.add_argument("--faults", type=int, default=0, help="in each sequence")
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.sequences)
    path, total = os.environ["PATH"], Counter()
    for start in range(0, len(seeds), SEQUENCES_A_DAY):
        with tempfile.TemporaryDirectory() as home:
            os.environ.clear()
            os.environ.update(PATH=path, HOME=home)
            Path(home, ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@localhost\n")
            day = Day(Repo(Path(home, "project")))
            for seed in seeds[start : start + SEQUENCES_A_DAY]:
                try:
                    day.play(seed, args.faults)
                except AssertionError as error:
                    error.add_note(f"at seed {seed}, in the day that began with {seeds[start]}")
                    raise
            total += day.tally
    for name, count in sorted(total.items()):
        print(f"{count:8,}  {name}")


if __name__ == "__main__":
    main()
