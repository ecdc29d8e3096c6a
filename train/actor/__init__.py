"""An actor's footage, recipe and scores."""
