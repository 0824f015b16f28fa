"""From annotated photos and synthetic text to training batches, in NumPy and OpenCV."""
