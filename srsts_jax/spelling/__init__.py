"""From a reader's frames to text, with or without a model of how words are spelled."""
