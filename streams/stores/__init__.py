"""The stores: Redis when deployed, SQLite when embedded."""
