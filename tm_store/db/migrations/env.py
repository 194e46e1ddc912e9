"""Alembic's entry point. `tm_store.db.database` runs it on a connection that is already in a transaction."""

from alembic import context

from tm_store.db.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
with context.begin_transaction():
    context.run_migrations()
