"""What Nitless keeps between runs: SQLAlchemy tables and their Alembic migrations."""
