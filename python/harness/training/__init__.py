"""torch-train's stages for a Python model."""
