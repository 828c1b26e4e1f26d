"""A study that a researcher declares in config.yaml."""
