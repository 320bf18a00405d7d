"""One re-ranker to a file, each a `pipeline.reranker.Reranker`. `METHODS` puts them to work."""
