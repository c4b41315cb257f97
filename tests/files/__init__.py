"""Tables, importers, schedule files and their commands."""
