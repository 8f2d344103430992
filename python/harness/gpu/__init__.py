"""Timing on a GPU, and finding out how it was used. Nothing here imports a runtime unasked."""
