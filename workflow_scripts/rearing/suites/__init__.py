"""Test suites, from tables, templates and the field's formats."""
