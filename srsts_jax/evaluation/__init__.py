"""Scoring predictions against truth."""
