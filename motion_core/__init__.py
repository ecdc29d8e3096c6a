"""Human motion transfer: poses, parsing, a geometric rig and the networks that correct it."""
