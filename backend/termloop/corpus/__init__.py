"""Load files as documents."""
