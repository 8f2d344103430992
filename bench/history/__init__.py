"""Gating, bisecting and charting commits, beside asv."""
