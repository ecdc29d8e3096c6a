"""Drawing a posed body into maps, and what the networks do with those."""
