"""Latency under load, beside queueing theory."""
