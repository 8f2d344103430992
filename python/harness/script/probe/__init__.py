"""The part that runs inside the script's own processes."""
