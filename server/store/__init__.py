"""What outlives the server: players, tables and their moves."""

from cardd.server.store.database import StoreError
from cardd.server.store.store import Store

__all__ = ["Store", "StoreError"]
