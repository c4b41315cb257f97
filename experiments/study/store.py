"""Finished work, by key: an SQLite file that one run at a time may hold, and the trained policies."""

import json
import sqlite3
from pathlib import Path

from ...instances.errors import InputError
from ...instances.files import write_bytes
from .versions import digest_bytes
from .work import Record

STORE_FILE = "rows.sqlite"


class Store:
    """Without a folder, it is held in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._path = folder / STORE_FILE if folder else ":memory:"
        try:
            self._database = sqlite3.connect(self._path, timeout=1, isolation_level=None)
        except sqlite3.Error as error:
            raise self._fault(error) from None
        try:
            # The lock is kept until we close or die. With it, the log needs no shared memory, so NFS will do.
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                "BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS done (key TEXT PRIMARY KEY, record TEXT NOT NULL);"
                "COMMIT;"
            )
        except sqlite3.Error as error:
            self.close()
            raise self._fault(error) from None

    def _fault(self, error: sqlite3.Error) -> InputError:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return InputError(f"another run is using {self._folder}; wait for it, or choose another folder")
        return InputError(f"cannot use {self._path}: {error}")

    def _execute(self, statement: str, *values: str) -> list[tuple[str]]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._fault(error) from None

    def get(self, key: str) -> Record | None:
        found = self._execute("SELECT record FROM done WHERE key = ?", key)
        record: Record | None = json.loads(found[0][0]) if found else None
        if record is None or "policy" not in record or self._folder is None:
            return record
        path = self._folder / record["policy"]
        if not path.is_file() or digest_bytes(weights := path.read_bytes()) != record["weights"]:
            return None
        return record | {"weights": weights}

    def put(self, key: str, record: Record) -> None:
        """The record is on disk when this returns. A training's gains `policy`, the file of its weights."""
        if "weights" in record:
            if self._folder is None:
                return
            record["policy"] = f"policies/{key[:16]}.safetensors"
            write_bytes(self._folder / record["policy"], record["weights"])
            record = record | {"weights": digest_bytes(record["weights"])}
        self._execute("INSERT OR REPLACE INTO done VALUES (?, ?)", key, json.dumps(record))

    def close(self) -> None:
        self._database.close()
