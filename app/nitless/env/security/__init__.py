"""The `security-audit` task: a web app with vulnerabilities, beside safe look-alikes."""
