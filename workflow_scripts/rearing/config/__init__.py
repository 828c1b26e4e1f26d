"""The schema of config.yaml and of suite declarations."""
