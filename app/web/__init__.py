"""The sign-in gate, sign-in pages, downloads and health."""
