"""What gets into the string or data that an injection alert is about."""
