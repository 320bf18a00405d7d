"""Reading the index: its sentences, their vectors, and those nearest to a query."""
