"""Refuse a project that release b59f5f5 laid out, whose Snakefile imports this module first."""

from rearing.errors import OutdatedError

raise SystemExit(f"Error: {OutdatedError('This folder has the rules of an earlier release.')}")
