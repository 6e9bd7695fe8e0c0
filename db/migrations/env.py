"""Alembic's entry point. It works inside the transaction that its caller holds."""

from alembic import context

from db.schema import all_tables, made_on

connection = context.config.attributes["connection"]
context.configure(
    connection=connection,
    target_metadata=all_tables(),
    include_object=made_on(connection.dialect.name),
    render_as_batch=True,
)
context.run_migrations()
