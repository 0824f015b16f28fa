"""The optimizer, the step, checkpoints and the loop."""
