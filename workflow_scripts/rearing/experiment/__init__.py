"""The config as a whole, and the studies and runs that it asks for."""
