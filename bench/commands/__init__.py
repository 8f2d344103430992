"""`harness time` beside hyperfine."""
