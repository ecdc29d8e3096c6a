"""Helpers that every stage uses: arrays, pictures, streams, files and devices."""
