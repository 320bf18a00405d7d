"""What depends on the language of a text: splitting, and the first-person rule."""
