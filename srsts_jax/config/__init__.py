"""Typed, frozen and strict settings."""
