"""The data model, generators, readers and writers."""
