"""What the dashboard and the API read, and who may see it."""
