"""The models that find and follow people."""
