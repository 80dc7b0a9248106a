"""Deleting what is old, and the oldest of what is too much. No count in the ledger changes.

Each checkout is held to its own `[retention]`, so one repository's config never costs another
its logs.
"""

from __future__ import annotations

import math
import os
import random
import shutil
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from donegate import config, fastjson, state
from donegate.config import Retention
from donegate.errors import ConfigError, GateError
from donegate.ledger import codec, database, fold, inbox, texts
from donegate.ledger.retention import files, objects
from donegate.ledger.retention.files import Item

DAY = 86400  # a session written within it may have a request running
IN_USE = 3600  # a file written within it may be named in a refusal that is being read
_CACHES = {
    "logs": "logs",
    "crops": "crops",
    "passes": "caches",
    "old-runs": "caches",
    "folders": "caches",
    "testmon": "test maps",
}
_SHARED_CACHES = {"crops": "crops", "running": "leftovers", "scratch": "leftovers"}


class Pruning:
    def __init__(
        self,
        shared: Retention,
        tidy_checkout: Callable[[str], None],
        *,
        now: float,
        deadline: float = math.inf,
        overrides: dict[str, float] | None = None,
    ) -> None:
        """`shared` holds for what belongs to no checkout. With a deadline, this is a hook."""
        self._overrides = overrides or {}
        self._shared = shared.replace(**self._overrides)
        self._tidy_checkout, self._now, self._deadline = tidy_checkout, now, deadline
        self._in_hook = deadline < math.inf
        self.freed: Counter[str] = Counter()  # bytes of each kind
        self.problems: list[str] = []

    def run(self) -> None:
        jobs = self._jobs()
        random.shuffle(jobs)  # so that a deadline does not cut off the same ones every day
        with suppress(TimeoutError):
            for job in jobs:
                self._mind_deadline()
                job()

    def _jobs(self) -> list[Callable[[], None]]:
        long_texts = self._long_texts()
        sessions = [files.item("sessions", [p]) for p in files.listing(state.path("sessions"))]
        users = defaultdict(list)
        for session in sessions:
            for key in _checkouts_of(session):
                users[key].append(session)
        jobs: list[Callable[[], None]] = []
        claimed = set()
        for folder in files.listing(state.path("checkouts")):
            own = users[os.path.basename(folder)]
            root = os.fsdecode(state.read(os.path.join(folder, "root")))
            if self._is_abandoned(folder, root, own):
                jobs.append(partial(self._drop_checkout, folder))
            else:
                claimed.update(own)
                own_texts = long_texts.pop(codec.storable(root), []) if root else []
                jobs.append(partial(self._prune_checkout, folder, root, own, own_texts))
        rest = [session for session in sessions if session not in claimed]
        rest += [item for items in long_texts.values() for item in items]
        return [*jobs, partial(self._prune_rest, rest)]

    def _prune_rest(self, items: list[Item]) -> None:
        self._evict(items + _caches(state.home(), _SHARED_CACHES), self._shared)
        self._drop_leftovers(inbox.folder())
        shutil.rmtree(files.trash(), ignore_errors=True)

    def _drop_checkout(self, folder: str) -> None:
        self._drop([files.item("abandoned checkouts", [folder])])

    def _is_abandoned(self, folder: str, root: str, sessions: list[Item]) -> bool:
        if any(map(self._is_protected, sessions)):
            return False
        if root:
            return not os.path.lexists(os.path.join(root, ".git"))
        written = files.item("", [folder]).written
        return self._is_expired(written, self._shared) and written < self._now - DAY

    def _prune_checkout(
        self, folder: str, root: str, sessions: list[Item], long_texts: list[Item]
    ) -> None:
        notes = [path for path in files.listing(folder) if os.path.isfile(path)]
        last_use = max(item.written for item in (files.item("", notes), *sessions))
        try:
            limits = (
                config.load(root).retention.replace(**self._overrides) if root else self._shared
            )
        except ConfigError as error:
            self.problems.append(f"{root} was left alone: {error}")
            return
        self._drop_leftovers(folder)
        store = os.path.join(folder, "objects")
        self._evict(sessions, limits.replace(megabytes=math.inf))
        self._thin(store, notes, sessions)
        taken = files.item("", [store]).size
        unwanted = self._is_expired(last_use, limits) or taken > limits.megabytes * 2**20
        idle = last_use < self._now - DAY and not files.any_locked(notes)
        if root and taken and unwanted and idle:
            self._drop(sessions)  # their bases are about to go
            if not any(session.exists() for session in sessions):
                self._tidy_checkout(root)
                self.freed["snapshots"] += taken
                taken = 0
        self._evict([*sessions, *long_texts, *_caches(folder, _CACHES)], limits, taken)

    def _thin(self, store: str, notes: list[str], sessions: list[Item]) -> None:
        recent = self._now - DAY
        holders = [path for path in notes if path.endswith(".json")]
        holders += [path for session in sessions for path in _holders(session, recent)]
        for path in objects.unneeded(store, holders, recent):
            item = files.item("snapshots", [path])
            if item.written < recent:  # a snapshot may have taken it up meanwhile
                self._drop([item])

    def _evict(self, items: list[Item], limits: Retention, taken: int = 0) -> None:
        present = [item for item in items if item.exists()]
        excess = taken + sum(item.size for item in present) - limits.megabytes * 2**20
        doomed = []
        for item in sorted(present, key=lambda item: item.written):
            due = self._is_expired(item.written, limits) or (excess > 0 and item.size)
            if due and not self._is_protected(item):
                doomed.append(item)
                excess -= item.size
        self._drop(doomed)

    def _is_expired(self, written: float, limits: Retention) -> bool:
        return written < self._now - limits.days * DAY

    def _is_protected(self, item: Item) -> bool:
        if item.kind in ("sessions", "leftovers", "test maps"):
            return item.written > self._now - DAY
        return self._in_hook and item.written > time.time() - IN_USE

    def _drop_leftovers(self, folder: str) -> None:
        """Of writers that were killed."""
        found = [files.item("leftovers", [p]) for p in files.listing(folder) if p.endswith(".tmp")]
        self._drop([item for item in found if item.written < self._now - DAY])

    def _drop(self, items: list[Item]) -> None:
        for item in items:
            self._mind_deadline()
            # A session may have been resumed since it was looked at.
            if item.paths and files.item(item.kind, item.paths) == item:
                for path in item.paths:
                    files.delete(path)
                self.freed[item.kind] += 0 if item.exists() else item.size
        in_ledger = [item for item in items if item.entry]
        for start in range(0, len(in_ledger), fold.BATCH):
            self._mind_deadline()
            batch = in_ledger[start : start + fold.BATCH]
            database.use(partial(_shorten, batch), in_hook=self._in_hook)
            self.freed["long texts"] += sum(item.size for item in batch)

    def _long_texts(self) -> dict[str, list[Item]]:
        found = defaultdict(list)
        sql = "SELECT checkout, time, long_text, arrival FROM entries WHERE long_text > 0"
        try:
            rows = database.use(lambda db: db.execute(sql).fetchall(), in_hook=self._in_hook)
        except GateError as error:  # the files can be pruned all the same
            self.problems.append(str(error))
            rows = []
        for checkout, written, size, arrival in rows:
            found[checkout].append(Item("long texts", written, size, entry=arrival))
        return found

    def _mind_deadline(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError


def _caches(folder: str, kinds: dict[str, str]) -> list[Item]:
    return [
        item
        for name, kind in kinds.items()
        for item in files.items_in(os.path.join(folder, name), kind)
    ]


def _checkouts_of(session: Item) -> set[str]:
    """A base is named <request>.<checkout>.<agent>.base."""
    names = (os.path.basename(path).split(".") for path in files.listing(session.paths[0]))
    return {parts[1] for parts in names if parts[-1] == "base"}


def _holders(session: Item, recent: float) -> list[str]:
    """The files whose object ids it may still need: all but the bases of its past requests."""
    folder = session.paths[0]
    current = os.path.join(folder, os.fsdecode(state.read(os.path.join(folder, "current"))))
    return [
        path
        for path in files.listing(folder)
        if path.endswith(".json")
        or (
            path.endswith(".base")
            and (path.startswith(current) or files.item("", [path]).written >= recent)
        )
    ]


def _shorten(items: list[Item], db: sqlite3.Connection) -> None:
    with db:
        for item in items:
            rows = db.execute("SELECT body FROM entries WHERE arrival = ?", (item.entry,))
            for (body,) in rows.fetchall():
                db.execute(
                    "UPDATE entries SET body = ?, long_text = 0 WHERE arrival = ?",
                    (fastjson.dumps(texts.shortened(fold.parse(body))), item.entry),
                )
