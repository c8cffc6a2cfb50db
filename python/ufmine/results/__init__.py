"""What the miners return."""
