"""The statistics that all studies share."""
