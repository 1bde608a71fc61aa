"""The web process: it takes deliveries, and does no reviewing."""
