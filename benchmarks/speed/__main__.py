"""donegate's time over that of the hand-written hooks and of its peers, from one interleaved run.

Usage: python benchmarks/speed FOLDER [PART ...]
"""

import argparse
from pathlib import Path

import day
import hooks
import memory
from rig import Rig

PARTS = ("tools", "stops", "commands", "growth", "memory", "suites", "day")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="for installs and repositories; kept for reuse")
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
parser.add_argument("--files", type=int, nargs="+", default=[100, 4_000, 40_000, 400_000])
parser.add_argument("--packages", nargs="+", default=[each.package for each in day.PROJECTS])
parser.add_argument("--no-peers", action="store_true")
args = parser.parse_args()
parts = args.parts or PARTS

args.folder.mkdir(parents=True, exist_ok=True)
rig = Rig(args.folder.resolve(), peers=not args.no_peers)
for files in args.files:
    rounds = 15 if files < 100_000 else 3
    if "tools" in parts:
        hooks.tool_calls(rig, files, rounds=40)
    if "stops" in parts:
        hooks.stops(rig, files, rounds)
    if "commands" in parts:
        hooks.commands(rig, files, rounds=3)
    if "memory" in parts:
        memory.trees(rig, files)
if "suites" in parts:
    memory.suites(rig, (1_000, 10_000, 100_000))
if "growth" in parts:
    hooks.growth(rig, rounds=3)
for project in day.PROJECTS if "day" in parts else ():
    if project.package in args.packages:
        day.replay(rig, project)
