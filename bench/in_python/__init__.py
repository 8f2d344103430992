"""torch-train beside torch.utils.benchmark and the ultralytics loader."""
