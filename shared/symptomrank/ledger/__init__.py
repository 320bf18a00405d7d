"""The SQLite side of a data folder: everything but the searched vectors."""
