"""From a snapshot and a request to a ranking, by stages that compose. It knows no method's name."""
