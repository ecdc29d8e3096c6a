"""Baking the template that bodies are fitted from."""
