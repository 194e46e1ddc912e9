"""The database: connections, tables, migrations, backups and keys."""
