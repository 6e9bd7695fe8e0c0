"""From a file's bytes to mapped, checked records."""
