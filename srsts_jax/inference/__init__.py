"""From photos to words."""
