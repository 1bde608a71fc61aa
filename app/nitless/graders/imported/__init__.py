"""Other tools' results, from SARIF files."""
