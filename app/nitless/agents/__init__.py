"""The model: its client, the context that it is shown, and the agents that ask it things."""
