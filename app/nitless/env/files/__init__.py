"""Reading tasks from a user's file."""
