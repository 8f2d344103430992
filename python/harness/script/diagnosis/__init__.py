"""From a script's recorded steps to the reason that it is slow."""
