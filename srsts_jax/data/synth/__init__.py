"""The text synthesizer."""
