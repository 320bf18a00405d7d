"""What `benchmarks.indexing` compares us with. It runs in a venv of its own, with the peers' own pins."""
