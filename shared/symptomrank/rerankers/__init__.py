"""One re-ranker to a file, behind `protocol.Reranker`. `ranking.methods` gives each its name."""
