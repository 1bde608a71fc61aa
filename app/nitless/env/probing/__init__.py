"""Programs put together from templates, and the check of a fix by how the program then behaves."""
