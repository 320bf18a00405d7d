"""qdrant-edge allows one process and holds the GIL, so a host process holds it for all the clients."""
