"""The JSON that REST responses and webhooks are made of."""
