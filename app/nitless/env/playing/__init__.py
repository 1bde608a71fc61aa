"""Playing episodes with a model or the graders, and reporting on them."""
