"""python/script: measures a training script that knows nothing of the harness.

The worker starts the command, and `probe` enters each of its Python processes. A probe cuts the
run into optimizer steps, and sends them to the worker, which says how far the script may go.
"""
