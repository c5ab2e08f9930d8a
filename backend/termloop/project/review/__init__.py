"""Selection of the terms and passages to annotate, and the record of the resulting tasks."""
