"""The sections of the Accounts and Privacy pages."""
