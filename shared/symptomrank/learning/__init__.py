"""From judgments and examples to centroids, heads and a fine-tuned encoder."""
