"""Making and measuring checkpoints. Run `python -m train --help`."""
