"""How many sentences are relevant: a sample stratified by rank, blind verdicts on it, and an estimate."""
