"""Analyzers behind one interface, and the judgement of which of their alerts a change brought."""
