"""SQLite and the array cache. Private to `project`."""
