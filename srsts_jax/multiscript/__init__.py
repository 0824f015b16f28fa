"""Detecting and naming scripts that the models never trained on."""
