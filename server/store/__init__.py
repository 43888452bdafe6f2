"""What outlives the server: players, tables and their moves."""

from cardd.server.store.database import Done, StoreError, until_done
from cardd.server.store.peers import Lease, LeaseLostError, Peers
from cardd.server.store.store import Store, open_store

__all__ = [
    "Done",
    "Lease",
    "LeaseLostError",
    "Peers",
    "Store",
    "StoreError",
    "open_store",
    "until_done",
]
