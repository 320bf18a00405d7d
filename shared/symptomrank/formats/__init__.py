"""Files in and out: corpora, judgments, runs and rankings."""
