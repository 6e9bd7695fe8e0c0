"""Alembic's entry point. It works inside the transaction that its caller holds."""

from alembic import context

from db.schema import all_tables

context.configure(
    connection=context.config.attributes["connection"], target_metadata=all_tables(), render_as_batch=True
)
context.run_migrations()
