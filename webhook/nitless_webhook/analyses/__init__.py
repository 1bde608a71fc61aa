"""The jobs that users ask for, through the API or the playground."""
