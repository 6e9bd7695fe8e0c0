"""Tables, migrations and queries. Takes and returns core types."""
