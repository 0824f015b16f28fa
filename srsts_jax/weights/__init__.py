"""The weights file, and importers of weights made elsewhere."""
