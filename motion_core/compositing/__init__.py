"""Background plates, and blending a rendered person over them."""
