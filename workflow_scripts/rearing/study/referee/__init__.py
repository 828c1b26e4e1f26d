"""The checks that a claim about an edited corpus must pass, whatever its own rule asks."""
